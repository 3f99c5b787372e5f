package org.counterflow.views;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JTextField;
import org.counterflow.Setting;
import org.counterflow.Study;

/** Fields for some of a study's settings, or for all. The engine says what they are and reads what is typed. */
final class SettingsForm {
  private final List<String> names;
  private final Form form = new Form();
  private final Map<String, JTextField> fields = new LinkedHashMap<>();
  private final Map<String, String> shown = new HashMap<>();

  SettingsForm(String... names) {
    this.names = Arrays.asList(names);
  }

  JComponent component() {
    return form.component();
  }

  /** The field of a setting, for a caller that lays it out itself. */
  JTextField field(String name) {
    shown.putIfAbsent(name, "");
    return fields.computeIfAbsent(name, key -> Form.field(key, ""));
  }

  /** As {@link Page#prepare}. What the user has typed stays, unless the setting has changed under it. */
  Runnable prepare(Study study) {
    List<Setting> settings = new ArrayList<>(study.form());
    if (!names.isEmpty()) {
      settings.removeIf(setting -> !names.contains(setting.name));
      settings.sort((first, second) -> names.indexOf(first.name) - names.indexOf(second.name));
    }
    return () -> settings.forEach(this::show);
  }

  private void show(Setting setting) {
    if (!fields.containsKey(setting.name)) {
      form.add(setting.label, editor(setting), setting.help);
    }
    if (!setting.value.equals(shown.put(setting.name, setting.value))) {
      fields.get(setting.name).setText(setting.value);
    }
  }

  private JComponent editor(Setting setting) {
    if (setting.choices.isEmpty()) {
      return setting.file ? Form.browsable(field(setting.name)) : field(setting.name);
    }
    JComboBox<String> box = Widgets.choice( // An empty row would have no height.
        setting.choices.stream().map(each -> each.isEmpty() ? " " : each).collect(Collectors.toList()));
    box.setEditable(true);
    box.setSelectedItem(setting.value);
    JTextField field = (JTextField) box.getEditor().getEditorComponent();
    field.setName(setting.name);
    fields.put(setting.name, field);
    return box;
  }

  /** The settings that the user has changed, for {@link Study#withEntries}. */
  Map<String, String> entries() {
    return fields.entrySet().stream().filter(field -> !field.getValue().getText().equals(shown.get(field.getKey())))
        .collect(Collectors.toMap(Map.Entry::getKey, field -> field.getValue().getText()));
  }
}
