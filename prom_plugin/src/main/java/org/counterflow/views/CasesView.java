package org.counterflow.views;

import java.util.List;
import java.util.stream.IntStream;
import javax.swing.JComponent;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import org.counterflow.Answer;
import org.counterflow.Lever;
import org.counterflow.Situation;

/** The cases that miss the goal, and the selected one's explanations, chart and what-if. */
final class CasesView {
  private final Analysis analysis;
  private final Tasks tasks;
  private final Grid<Situation> cases = new Grid<Situation>("cases")
      .text("Case", 140, situation -> situation.caseId + (situation.number > 1 ? " (" + situation.number + ")" : ""))
      .amount("Observed", 110, situation -> new Grid.Amount(situation.observed, situation.value));
  private final JTextArea sentences = Widgets.padded(Widgets.paragraph("", Widgets.INK));
  private final Chart chart = new Chart();
  private final WhatIfView whatIf;
  private final JComponent panel;
  private Situation selected;

  CasesView(Analysis analysis, Tasks tasks) {
    this.analysis = analysis;
    this.tasks = tasks;
    whatIf = new WhatIfView(analysis, tasks, chart::showWhatIf);
    sentences.setName("sentences");
    cases.onSelection(this::explain);
    JComponent below = Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.5,
        Widgets.padded(Widgets.stack(Widgets.heading("Where each explanation leads"), Widgets.scrolling(chart), null)),
        Widgets.padded(whatIf.component()));
    JComponent above = Widgets.padded(Widgets.stack(null, Widgets.scrolling(sentences), null));
    panel = Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.23,
        Widgets.padded(cases.searchable()), Widgets.split(JSplitPane.VERTICAL_SPLIT, 0.55, above, below));
  }

  JComponent component() {
    return panel;
  }

  /** The selected case stays selected, so that a refit can be compared with what it said before. */
  void show(List<Situation> missed) {
    Situation earlier = selected;
    selected = null;
    cases.show(missed);
    cases.select(IntStream.range(0, missed.size())
        .filter(at -> earlier != null && missed.get(at).caseId.equals(earlier.caseId)
            && missed.get(at).number == earlier.number)
        .findFirst().orElse(-1));
  }

  void clear() {
    sentences.setText("");
    chart.show(null);
    whatIf.clear();
  }

  private void explain(Situation situation) {
    if (situation == selected && !sentences.getText().isEmpty()) {
      return; // Sorting and searching select the same row again.
    }
    selected = situation;
    clear();
    tasks.<Runnable>run("Explaining", analysis.study(), study -> {
      Answer answer = study.explain(situation);
      List<Lever> levers = study.levers(situation);
      return () -> {
        sentences.setText(answer.text.replace("\n", "\n\n"));
        chart.show(answer);
        whatIf.show(situation, levers);
      };
    }, Runnable::run);
  }
}
