package org.counterflow.views;

import java.util.Map;
import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import org.counterflow.Study;

/** Settings that are applied together, and tried on a case. The wizard shows the model's, and the view all. */
final class SettingsPage implements Page {
  private final String title;
  private final SettingsForm form;
  private final JComponent panel;

  SettingsPage(String title, String advice, String... names) {
    this.title = title;
    form = new SettingsForm(names);
    panel = Widgets.stack(Widgets.paragraph(advice, Widgets.INK), Widgets.scrollingDown(form.component()), null);
  }

  @Override
  public String title() {
    return title;
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    return form.prepare(study);
  }

  @Override
  public UnaryOperator<Study> entered() {
    Map<String, String> entries = form.entries();
    return study -> tried(study.withEntries(entries));
  }

  /** A bad file or value is refused while it can still be corrected. */
  static Study tried(Study study) {
    study.missed().items.stream().findFirst().ifPresent(study::explain);
    return study;
  }
}
