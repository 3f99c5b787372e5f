package org.counterflow.views;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JSplitPane;
import javax.swing.JTabbedPane;
import org.counterflow.Answer;
import org.counterflow.Lever;
import org.counterflow.Situation;
import org.counterflow.Study;

/** The cases that miss the goal, and the selected one's explanations, timelines, evidence and what-if. */
final class CasesView {
  static final String EXPLAINING = "Explaining";

  private final Analysis analysis;
  private final Tasks tasks;
  /** Of the cases that were explained since they were listed. */
  private final Map<String, String> states = new HashMap<>();
  private final Grid<Situation> cases = new Grid<Situation>("cases")
      .text("Case", 100, CasesView::title)
      .amount("Observed", 100, situation -> new Grid.Amount(situation.observed, situation.value))
      .text("Status", 110, situation -> states.getOrDefault(title(situation), situation.state));
  private final DocumentPane sentences = new DocumentPane("sentences");
  private final Chart chart = new Chart();
  private final EvidenceView evidence = new EvidenceView(this::visit);
  private final JButton back = Widgets.button("Back", this::back);
  private final JComponent backRow = Widgets.row(back);
  private final WhatIfView whatIf;
  private final JComponent panel;
  private Situation selected;
  private boolean answered;

  CasesView(Analysis analysis, Tasks tasks) {
    this.analysis = analysis;
    this.tasks = tasks;
    whatIf = new WhatIfView(analysis, tasks, outcome -> {
      chart.showWhatIf(outcome);
      evidence.showWhatIf(outcome);
    });
    cases.onSelection(this::explain);
    JTabbedPane below = Widgets.plain(new JTabbedPane());
    below.addTab("Timeline and evidence", Widgets.padded(evidence.component()));
    below.addTab("Outcomes and what if", Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.5,
        Widgets.padded(Widgets.stack(Widgets.heading("Where each explanation leads"), Widgets.scrolling(chart), null)),
        Widgets.padded(whatIf.component())));
    JComponent above = Widgets.stack(backRow, sentences.component(), null);
    panel = Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.25,
        cases.searchable(), Widgets.split(JSplitPane.VERTICAL_SPLIT, 0.42, above, below));
  }

  private static String title(Situation situation) {
    return situation.caseId + (situation.number > 1 ? " (" + situation.number + ")" : "");
  }

  JComponent component() {
    return panel;
  }

  /** As {@link Page#prepare}. The selected case stays selected, so that two answers can be compared. */
  Runnable prepare(Study study) {
    List<Situation> missed = study.missed().items;
    return () -> {
      String earlier = selected == null ? null : title(selected);
      clear();
      states.clear();
      cases.show(missed);
      cases.select(IntStream.range(0, missed.size()).filter(at -> title(missed.get(at)).equals(earlier))
          .findFirst().orElse(-1));
    };
  }

  private void clear() {
    answered = false;
    backRow.setVisible(false);
    sentences.show(null);
    chart.show(null);
    evidence.show(null);
    whatIf.clear();
  }

  private void explain(Situation situation) {
    if (situation != selected || !answered) { // Sorting and searching select the same row again.
      selected = situation;
      ask(study -> study.explain(situation));
    }
  }

  /** A similar case may have met the goal, and then is not in the list. */
  private void visit(String caseId) {
    ask(study -> study.explain(caseId).get(0));
    back.setText("Back to " + title(selected));
    backRow.setVisible(true);
  }

  private void back() {
    answered = false;
    explain(selected);
  }

  private void ask(Function<Study, Answer> question) {
    clear();
    tasks.<Runnable>run(EXPLAINING, analysis.study(), study -> {
      Answer answer = question.apply(study);
      List<Lever> levers = study.levers(answer.situation);
      return () -> {
        answered = true;
        states.put(title(answer.situation), answer.situation.state);
        cases.refresh();
        sentences.show(answer.document);
        chart.show(answer);
        evidence.show(answer);
        whatIf.show(answer, levers);
      };
    }, Runnable::run);
  }
}
