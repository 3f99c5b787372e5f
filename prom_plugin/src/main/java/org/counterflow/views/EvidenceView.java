package org.counterflow.views;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import org.counterflow.Answer;
import org.counterflow.Outcome;

/** One explanation or what-if at a time: its timeline against the real one, and the real cases that bear on it. */
final class EvidenceView {
  private final JComboBox<String> choice = Widgets.choice(Collections.emptyList());
  private final JLabel legend = Widgets.label("");
  private final TimelineChart chart = new TimelineChart();
  private final JTextArea evidence = Widgets.paragraph("", Widgets.INK);
  private final JPanel similar = Widgets.row();
  private final JComponent panel = Widgets.stack(
      Widgets.beside(null, choice, legend), Widgets.scrolling(chart), Widgets.stack(null, evidence, similar));
  private final List<Outcome> outcomes = new ArrayList<>();
  private final Consumer<String> visit;
  private Answer answer;

  EvidenceView(Consumer<String> visit) {
    this.visit = visit;
    evidence.setName("evidence");
    similar.setName("similar");
    choice.addActionListener(event -> showChosen());
  }

  JComponent component() {
    return panel;
  }

  void show(Answer shown) {
    answer = shown;
    showWhatIf(null);
  }

  void showWhatIf(Outcome whatIf) {
    outcomes.clear();
    outcomes.addAll(answer == null ? Collections.emptyList() : answer.explanations);
    List<String> titles = IntStream.range(0, outcomes.size()).mapToObj(at -> at + 1 + ". " + outcomes.get(at).caption)
        .collect(Collectors.toList());
    if (whatIf != null) {
      outcomes.add(0, whatIf);
      titles.add(0, "What if: " + whatIf.caption);
    }
    Widgets.offer(choice, titles);
    choice.setEnabled(!titles.isEmpty());
    showChosen();
  }

  private void showChosen() {
    Outcome outcome = outcomes.isEmpty() ? null : outcomes.get(choice.getSelectedIndex());
    chart.show(outcome != null ? outcome.timeline : answer == null ? null : answer.timeline);
    boolean both = outcome != null && outcome.timeline.steps.stream().anyMatch(step -> step.counterfactual);
    legend.setText(both ? "Red: as it was.  Blue: as it could have been." : "The case as it was.");
    evidence.setText(outcome == null ? "" : outcome.evidence);
    similar.removeAll();
    if (outcome != null && !outcome.examples.isEmpty()) {
      similar.add(Widgets.label("Similar cases that had it:"));
      outcome.examples.forEach(id -> similar.add(Widgets.button(id, () -> visit.accept(id))));
    }
    similar.revalidate();
    similar.repaint();
  }
}
