package org.counterflow.views;

import java.awt.Font;
import java.awt.GridLayout;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import org.counterflow.Model;
import org.counterflow.Study;

/** The causal graph and the equations. Edits to edges gather until the model is refitted. */
final class ModelView {
  private static final String NO_EDITS = "Click an edge, or a cause and then its effect.";

  private interface Edit {
    Study apply(Study study, String cause, String effect);
  }

  private final Analysis analysis;
  private final Tasks tasks;
  private final Runnable refitted;
  private final JComboBox<String> cause = Widgets.choice(Collections.emptyList());
  private final JComboBox<String> effect = Widgets.choice(Collections.emptyList());
  private final GraphCanvas graph = new GraphCanvas((from, to) -> {
    cause.setSelectedItem(from);
    effect.setSelectedItem(to);
  });
  private final JTextArea equations = Widgets.padded(Widgets.paragraph("", Widgets.INK));
  private final JTextArea edits = Widgets.paragraph(NO_EDITS, Widgets.MUTED);
  private final JButton refit = Widgets.button("Refit", this::refit);
  private final JButton discard = Widgets.button("Discard edits", this::discard);
  private final JComponent panel;
  /** The study with the edits that wait for a refit, or null. */
  private Study edited;

  ModelView(Analysis analysis, Tasks tasks, Runnable refitted) {
    this.analysis = analysis;
    this.tasks = tasks;
    this.refitted = refitted;
    cause.setName("cause");
    effect.setName("effect");
    equations.setName("equations");
    edits.setName("edits");
    equations.setFont(new Font(Font.MONOSPACED, Font.PLAIN, 12));
    cause.addActionListener(event -> highlight());
    effect.addActionListener(event -> highlight());
    JComponent tools = Widgets.beside(null, ends(), Widgets.row(
        Widgets.button("Add", () -> edit("Add", Study::addEdge)),
        Widgets.button("Remove", () -> edit("Remove", Study::removeEdge)),
        Widgets.button("Orient", () -> edit("Orient", Study::orientEdge))));
    JComponent pending = Widgets.beside(null, edits, Widgets.row(refit, discard));
    panel = Widgets.padded(Widgets.stack(Widgets.stack(null, tools, pending),
        Widgets.split(JSplitPane.HORIZONTAL_SPLIT, 0.6, Widgets.scrolling(graph), Widgets.scrolling(equations)), null));
    discard();
  }

  private JComponent ends() {
    JComponent ends = Widgets.row();
    ends.setLayout(new GridLayout(1, 2, Widgets.GAP, 0));
    ends.add(Widgets.beside(Widgets.heading("Cause"), cause, Widgets.button("Swap", this::swap)));
    ends.add(Widgets.beside(Widgets.heading("Effect"), effect, null));
    return ends;
  }

  JComponent component() {
    return panel;
  }

  void load() {
    if (equations.getText().isEmpty()) {
      tasks.run("Describing the model", analysis.study(), Study::model, this::show);
    }
  }

  private void show(Model model) {
    List<String> names = model.nodes.stream().map(node -> node.name).collect(Collectors.toList());
    Widgets.offer(cause, names);
    Widgets.offer(effect, names);
    cause.setSelectedItem(null);
    effect.setSelectedItem(null);
    graph.show(model);
    equations.setText(model.text);
  }

  private void highlight() {
    graph.highlight((String) cause.getSelectedItem(), (String) effect.getSelectedItem());
  }

  private void swap() {
    Object first = cause.getSelectedItem();
    cause.setSelectedItem(effect.getSelectedItem());
    effect.setSelectedItem(first);
  }

  private void edit(String verb, Edit edit) {
    String from = (String) cause.getSelectedItem();
    String to = (String) effect.getSelectedItem();
    if (from == null || to == null) {
      tasks.warn("Choose a cause and an effect first.");
      return;
    }
    tasks.run("Editing", edited == null ? analysis.study() : edited, study -> edit.apply(study, from, to),
        study -> hold(study, (edited == null ? "Waiting for a refit: " : edits.getText() + ";  ")
            + verb + " " + from + " \u2192 " + to));
  }

  private void discard() {
    hold(null, NO_EDITS);
  }

  private void hold(Study study, String summary) {
    edited = study;
    edits.setText(summary);
    refit.setEnabled(study != null);
    discard.setEnabled(study != null);
  }

  private void refit() {
    Study asked = edited;
    tasks.run("Refitting", asked, Study::model, model -> {
      analysis.replace(asked);
      if (edited == asked) {
        discard();
      }
      show(model);
      refitted.run();
    });
  }
}
