package org.counterflow.views;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import org.counterflow.Answer;
import org.counterflow.Lever;
import org.counterflow.Outcome;
import org.counterflow.Situation;

/** Replays the selected case with the user's own changes, which add up until they are reset. */
final class WhatIfView {
  private final Analysis analysis;
  private final Tasks tasks;
  private final Consumer<Outcome> listener;
  private final JComboBox<String> feature = Widgets.choice(Collections.emptyList());
  private final JComboBox<String> value = Widgets.choice(Collections.emptyList());
  private final JLabel actual = Widgets.label("");
  private final JTextArea result = Widgets.padded(Widgets.paragraph("", Widgets.INK));
  private final JComponent panel = Widgets.stack(
      Widgets.stack(
          Widgets.beside(Widgets.heading("What if"), feature, null),
          Widgets.beside(Widgets.label("had been"), value, actual),
          Widgets.row(Widgets.button("Replay", this::replay), Widgets.button("Reset", this::reset))),
      Widgets.scrolling(result),
      null);
  private Situation situation;
  private String replayed;
  private List<Lever> levers = Collections.emptyList();
  private Map<String, String> changes = Collections.emptyMap();

  WhatIfView(Analysis analysis, Tasks tasks, Consumer<Outcome> listener) {
    this.analysis = analysis;
    this.tasks = tasks;
    this.listener = listener;
    feature.setName("feature");
    value.setName("value");
    result.setName("what-if");
    value.setEditable(true);
    ((JTextField) value.getEditor().getEditorComponent()).addActionListener(event -> replay());
    feature.addActionListener(event -> offerValues());
  }

  JComponent component() {
    return panel;
  }

  void clear() {
    situation = null;
    actual.setText("");
    reset();
  }

  /** It offers the lever that was last replayed, or else the first explanation's. */
  void show(Answer answer, List<Lever> known) {
    situation = answer.situation;
    levers = known;
    Widgets.offer(feature, levers.stream().map(each -> each.feature).collect(Collectors.toList()));
    answer.explanations.stream().flatMap(each -> each.changes.keySet().stream()).findFirst()
        .ifPresent(feature::setSelectedItem);
    if (replayed != null) {
      feature.setSelectedItem(replayed);
    }
    offerValues();
  }

  private void offerValues() {
    if (feature.getSelectedIndex() >= 0) {
      Lever current = levers.get(feature.getSelectedIndex());
      Widgets.offer(value, current.levels);
      value.setSelectedItem(changes.getOrDefault(current.feature, ""));
      actual.setText(current.shown.isEmpty() ? "" : "instead of " + current.shown);
    }
  }

  private void reset() {
    changes = Collections.emptyMap();
    result.setText("");
    listener.accept(null);
  }

  private void replay() {
    if (situation == null || feature.getSelectedIndex() < 0) {
      return;
    }
    Situation asked = situation;
    Map<String, String> tried = new LinkedHashMap<>(changes);
    replayed = (String) feature.getSelectedItem();
    tried.put(replayed, value.getEditor().getItem().toString());
    tasks.run("Replaying", analysis.study(), study -> study.whatIf(asked, tried), outcome -> {
      if (asked == situation) {
        changes = tried;
        result.setText(outcome.text);
        listener.accept(outcome);
      }
    });
  }
}
