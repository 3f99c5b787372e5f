package org.counterflow.views;

import java.awt.Font;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.Timer;
import org.counterflow.Bin;
import org.counterflow.EngineException;
import org.counterflow.Feature;
import org.counterflow.Listing;
import org.counterflow.Study;

/** The target and the goal. As they are typed, it shows the target's values and how many cases would miss. */
final class GoalPage implements Page {
  private static final int PAUSE_MS = 500;

  private final Tasks tasks;
  private final SettingsForm question = new SettingsForm("target", "goal", "where");
  private final JTextField target = question.field("target");
  private final JTextArea tally = Widgets.paragraph("", Widgets.INK);
  private final Histogram histogram = new Histogram();
  private final Timer pause = new Timer(PAUSE_MS, event -> count());
  private final Grid<Feature> offers = new Grid<Feature>("targets")
      .text("Feature", 300, offer -> offer.name)
      .text("Kind", 80, offer -> offer.kind);
  private final JComponent panel = Widgets.stack(new Form()
      .add("Target", target, "What went badly. Pick it below, or type a name such as between(Order, Payment).")
      .add("Goal", question.field("goal"), "What would have been good:  <= 5d,  > 3,  == true,  in a,b  or  10..20.")
      .add("Where", question.field("where"), "Optional: keep to some cases, as in  Amount > 5000; Channel == Web.")
      .component(),
      Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.4,
          offers.searchable(), Widgets.padded(Widgets.stack(tally, histogram, null))),
      null);
  private Study asked;

  GoalPage(Tasks tasks) {
    this.tasks = tasks;
    tally.setName("tally");
    tally.setFont(Widgets.FONT.deriveFont(Font.BOLD));
    pause.setRepeats(false);
    offers.onSelection(offer -> target.setText(offer.name));
    for (String name : Arrays.asList("target", "goal", "where")) {
      Widgets.onEdit(question.field(name), pause::restart);
    }
  }

  @Override
  public String title() {
    return "Target and goal";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    Listing<Feature> log = study.inspect();
    Runnable fill = question.prepare(study);
    return () -> {
      asked = study;
      offers.show(log.items);
      fill.run();
      if (target.getText().isEmpty()) {
        target.setText("duration()");
      }
      pause.restart();
    };
  }

  private void count() {
    Map<String, String> entries = question.entries();
    tally.setText("");
    histogram.show(Collections.emptyList());
    tasks.<Runnable>run("Counting", asked, study -> {
      Study aimed = study.withEntries(entries);
      Listing<Bin> values = aimed.with("goal", "").distribution();
      try {
        Listing<Bin> judged = aimed.distribution();
        return () -> show(judged, "");
      } catch (EngineException unfit) { // The values help to mend the goal.
        return () -> show(values, unfit.getMessage());
      }
    }, Runnable::run);
  }

  private void show(Listing<Bin> bins, String warning) {
    tally.setText(bins.headline);
    histogram.show(bins.items);
    if (!warning.isEmpty()) {
      tasks.warn(warning);
    }
  }

  @Override
  public void leave() {
    pause.stop();
  }

  @Override
  public UnaryOperator<Study> entered() {
    Map<String, String> entries = question.entries();
    return study -> aimed(study, entries);
  }

  /** A goal that is missing or does not fit is refused here, and not three pages on. */
  static Study aimed(Study study, Map<String, String> entries) {
    Study aimed = study.withEntries(entries);
    aimed.distribution();
    aimed.tally();
    return aimed;
  }
}
