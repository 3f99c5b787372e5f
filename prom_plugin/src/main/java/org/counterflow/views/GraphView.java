package org.counterflow.views;

import java.awt.GridLayout;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import org.counterflow.Graph;
import org.counterflow.Study;

/** The causal graph. Edits to its edges gather here, and reach the explanations when the user refits. */
final class GraphView {
  private static final String NO_EDITS = "Click an edge, or a cause and then its effect.";

  private interface Edit {
    Study apply(Study study, String cause, String effect);
  }

  private final Analysis analysis;
  private final Tasks tasks;
  private final Consumer<Study> refitted;
  private final JComboBox<String> cause = Widgets.choice(Collections.emptyList());
  private final JComboBox<String> effect = Widgets.choice(Collections.emptyList());
  private final GraphCanvas canvas = new GraphCanvas((from, to) -> {
    cause.setSelectedItem(from);
    effect.setSelectedItem(to);
  });
  private final JTextArea edits = Widgets.paragraph(NO_EDITS, Widgets.MUTED);
  private final JButton refit = Widgets.button("Refit", this::refit);
  private final JButton discard = Widgets.button("Discard edits", this::discard);
  private final JComponent panel;
  /** The study with the edits that wait for a refit, or null. */
  private Study edited;

  GraphView(Analysis analysis, Tasks tasks, Consumer<Study> refitted) {
    this.analysis = analysis;
    this.tasks = tasks;
    this.refitted = refitted;
    cause.setName("cause");
    effect.setName("effect");
    edits.setName("edits");
    cause.addActionListener(event -> highlight());
    effect.addActionListener(event -> highlight());
    JComponent tools = Widgets.row(
        Widgets.button("Add", () -> edit("Add", Study::addEdge)),
        Widgets.button("Remove", () -> edit("Remove", Study::removeEdge)),
        Widgets.button("Orient", () -> edit("Orient", Study::orientEdge)));
    JComponent controls = Widgets.stack(null, ends(), Widgets.beside(tools, edits, Widgets.row(refit, discard)));
    JComponent zoom = Widgets.row(
        Widgets.button("Fit", canvas::fit),
        Widgets.button("Zoom in", () -> canvas.zoom(1)),
        Widgets.button("Zoom out", () -> canvas.zoom(-1)),
        Widgets.label("  The target is red. Ctrl and the mouse wheel also zoom."));
    panel = Widgets.stack(controls, Widgets.scrolling(canvas), zoom);
    hold(null, NO_EDITS);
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

  /** As {@link Page#prepare}. Edits to an earlier study's graph are dropped. */
  Runnable prepare(Study study) {
    Graph graph = study.graph();
    return () -> {
      hold(null, NO_EDITS);
      show(graph);
      canvas.fit();
    };
  }

  private void load() {
    tasks.run("Drawing the graph", shown(), Study::graph, this::show);
  }

  private Study shown() {
    return edited == null ? analysis.study() : edited;
  }

  private void show(Graph graph) {
    List<String> names = graph.nodes.stream().map(node -> node.name).collect(Collectors.toList());
    for (JComboBox<String> end : Arrays.asList(cause, effect)) {
      Object chosen = end.getSelectedItem();
      Widgets.offer(end, names);
      end.setSelectedItem(chosen);
    }
    canvas.show(graph);
  }

  private void highlight() {
    canvas.highlight((String) cause.getSelectedItem(), (String) effect.getSelectedItem());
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
    tasks.run("Editing", shown(), study -> edit.apply(study, from, to), study -> {
      String earlier = edited == null ? "Waiting for a refit: " : edits.getText() + ";  ";
      hold(study, earlier + verb + " " + from + " \u2192 " + to);
      load();
    });
  }

  private void discard() {
    hold(null, NO_EDITS);
    load();
  }

  private void hold(Study study, String summary) {
    edited = study;
    edits.setText(summary);
    refit.setEnabled(study != null);
    discard.setEnabled(study != null);
  }

  private void refit() {
    refitted.accept(edited);
  }
}
