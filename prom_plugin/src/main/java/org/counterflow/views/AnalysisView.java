package org.counterflow.views;

import java.awt.Font;
import java.io.File;
import java.util.Locale;
import javax.swing.JComponent;
import javax.swing.JFileChooser;
import javax.swing.JOptionPane;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import javax.swing.filechooser.FileNameExtensionFilter;
import org.counterflow.Listing;
import org.counterflow.Situation;
import org.counterflow.Study;

/** The cases, graph, equations and notes of an analysis, and its exports. */
public final class AnalysisView {
  private final Analysis analysis;
  private final Tasks tasks = new Tasks();
  private final JTextArea headline = Widgets.paragraph("", Widgets.INK);
  private final JTextArea notes = Widgets.padded(Widgets.paragraph("", Widgets.INK));
  private final JTextArea equations = Widgets.padded(Widgets.paragraph("", Widgets.INK));
  private final JComponent equationsTab = Widgets.scrolling(equations);
  private final JTabbedPane tabs = Widgets.plain(new JTabbedPane());
  private final CasesView cases;
  private final GraphView graph;
  private File folder;

  private AnalysisView(Analysis analysis) {
    this.analysis = analysis;
    cases = new CasesView(analysis, tasks);
    graph = new GraphView(analysis, tasks, this::load);
    headline.setFont(Widgets.FONT.deriveFont(Font.BOLD));
    equations.setName("equations");
    equations.setFont(new Font(Font.MONOSPACED, Font.PLAIN, 12));
    tabs.addTab("Cases", cases.component());
    tabs.addTab("Graph", graph.component());
    tabs.addTab("Equations", equationsTab);
    tabs.addTab("Notes", Widgets.scrolling(notes));
    tabs.addChangeListener(event -> loadTab());
  }

  /** Builds the view, which then fills itself without holding up Swing's thread. */
  public static JComponent of(Analysis analysis) {
    AnalysisView view = new AnalysisView(analysis);
    SwingUtilities.invokeLater(view::load);
    return Widgets.padded(
        Widgets.stack(Widgets.beside(null, view.headline, view.exports()), view.tabs, view.tasks.component()));
  }

  /** Nothing of an earlier model stays on show, in case this is cancelled. */
  private void load() {
    headline.setText("");
    cases.clear();
    tasks.run("Listing the cases", analysis.study(), Study::missed, this::show);
  }

  private void show(Listing<Situation> missed) {
    headline.setText(missed.headline);
    notes.setText(String.join("\n\n", missed.notes));
    tabs.setTitleAt(tabs.getTabCount() - 1, "Notes (" + missed.notes.size() + ")");
    cases.show(missed.items);
  }

  /** Whatever a cancellation or an error left empty is asked for again. */
  private void loadTab() {
    if (headline.getText().isEmpty()) {
      load();
    }
    if (tabs.getSelectedComponent() == graph.component()) {
      graph.load();
    } else if (tabs.getSelectedComponent() == equationsTab) {
      equations.setText("");
      tasks.run("Checking the model", analysis.study(), Study::model,
          text -> equations.setText(text.replace("\n  - ", "\n\n  - ")));
    }
  }

  private JComponent exports() {
    return Widgets.row(
        Widgets.label("Export"),
        Widgets.button("Report\u2026", () -> export(Study.Output.REPORT, "report", "html")),
        Widgets.button("Table\u2026", () -> export(Study.Output.TABLE, "table", "csv")),
        Widgets.button("Model\u2026", () -> export(Study.Output.MODEL, "model", "json")),
        Widgets.button("Study file\u2026", () -> export(Study.Output.STUDY, "study", "toml")));
  }

  private void export(Study.Output output, String noun, String extension) {
    JFileChooser chooser = new JFileChooser(folder);
    chooser.setDialogTitle("Export the " + noun);
    chooser.setFileFilter(new FileNameExtensionFilter("*." + extension, extension));
    chooser.setSelectedFile(new File(noun + "." + extension));
    if (chooser.showSaveDialog(tabs) != JFileChooser.APPROVE_OPTION) {
      return;
    }
    File chosen = chooser.getSelectedFile();
    File file = chosen.getName().toLowerCase(Locale.ROOT).endsWith("." + extension)
        ? chosen : new File(chosen + "." + extension);
    folder = file.getParentFile();
    if (!file.exists() || confirmed("Replace " + file + "?")) {
      tasks.run("Exporting " + file.getName(), analysis.study(), study -> {
        analysis.export(study, output, file.toPath());
        return "Saved " + file + ".";
      }, tasks::say);
    }
  }

  private boolean confirmed(String question) {
    return JOptionPane.showConfirmDialog(tabs, Widgets.label(question), "Export", JOptionPane.YES_NO_OPTION)
        == JOptionPane.YES_OPTION;
  }
}
