package org.counterflow.views;

import java.nio.file.Paths;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import org.counterflow.Feature;
import org.counterflow.Listing;
import org.counterflow.Study;

/** How the log is read, and a study file to start from. */
final class LogPage implements Page {
  private final JTextArea summary = Widgets.paragraph("", Widgets.INK);
  private final JTextArea notes = Widgets.padded(Widgets.paragraph("", Widgets.MUTED));
  private final SettingsForm reading = new SettingsForm("classifier", "timezone");
  private final JTextField file = Form.field("study", "");
  private final JComponent panel = Widgets.stack(
      Widgets.stack(summary, reading.component(),
          new Form().add("Study file", Form.browsable(file), "Optional: start from saved settings.").component()),
      Widgets.scrolling(notes), null);

  @Override
  public String title() {
    return "The log";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  /** The fields come first, as they may be the remedy for a log that cannot be read. */
  @Override
  public Runnable prepare(Study study) {
    Wizard.later(reading.prepare(study));
    Listing<Feature> log = study.inspect();
    return () -> {
      summary.setText(log.headline);
      notes.setText(String.join("\n\n", log.notes));
    };
  }

  @Override
  public UnaryOperator<Study> entered() {
    String saved = file.getText().trim();
    Map<String, String> entries = reading.entries();
    return study -> (saved.isEmpty() ? study : Analysis.opened(study, Paths.get(saved), study.setting("net").value))
        .withEntries(entries);
  }
}
