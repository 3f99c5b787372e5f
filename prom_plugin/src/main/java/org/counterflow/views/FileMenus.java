package org.counterflow.views;

import java.io.File;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import javax.swing.JFileChooser;
import javax.swing.JOptionPane;
import javax.swing.filechooser.FileNameExtensionFilter;
import org.counterflow.Study;

/** The menus that open and save files. */
final class FileMenus {
  private final Analysis analysis;
  private final Tasks tasks;
  private final Consumer<UnaryOperator<Study>> revise;
  private File folder;

  FileMenus(Analysis analysis, Tasks tasks, Consumer<UnaryOperator<Study>> revise) {
    this.analysis = analysis;
    this.tasks = tasks;
    this.revise = revise;
  }

  JComponent opening() {
    return Widgets.menu("Open",
        Widgets.item("Study file\u2026", () -> open("study", "toml", analysis::opened)),
        Widgets.item("Model\u2026", () -> open("model", "json", FileMenus::withModel)));
  }

  /** The file is read anew, even if the study already names it. */
  private static Study withModel(Study study, Path file) {
    return study.with("model", "").with("model", file.toString());
  }

  JComponent saving() {
    return Widgets.menu("Save",
        Widgets.item("Report\u2026", () -> save(Study.Output.REPORT, "report", "html")),
        Widgets.item("Table\u2026", () -> save(Study.Output.TABLE, "table", "csv")),
        Widgets.item("Model\u2026", () -> save(Study.Output.MODEL, "model", "json")),
        Widgets.item("Graph, for Tetrad\u2026", () -> save(Study.Output.GRAPH, "graph", "txt")),
        Widgets.item("Study file\u2026", () -> save(Study.Output.STUDY, "study", "toml")));
  }

  private JFileChooser chooser(String title, String extension) {
    JFileChooser chooser = new JFileChooser(folder);
    chooser.setDialogTitle(title);
    chooser.setFileFilter(new FileNameExtensionFilter("*." + extension, extension));
    return chooser;
  }

  private void open(String noun, String extension, BiFunction<Study, Path, Study> change) {
    JFileChooser chooser = chooser("Open a " + noun + " file", extension);
    if (chooser.showOpenDialog(tasks.component().getParent()) == JFileChooser.APPROVE_OPTION) {
      File file = chooser.getSelectedFile();
      folder = file.getParentFile();
      revise.accept(study -> SettingsPage.tried(change.apply(study, file.toPath())));
    }
  }

  private void save(Study.Output output, String noun, String extension) {
    JFileChooser chooser = chooser("Save the " + noun, extension);
    chooser.setSelectedFile(new File(noun + "." + extension));
    if (chooser.showSaveDialog(tasks.component().getParent()) != JFileChooser.APPROVE_OPTION) {
      return;
    }
    File chosen = chooser.getSelectedFile();
    File file = chosen.getName().toLowerCase(Locale.ROOT).endsWith("." + extension)
        ? chosen : new File(chosen + "." + extension);
    folder = file.getParentFile();
    if (!file.exists() || confirmed("Replace " + file + "?")) {
      tasks.run("Saving " + file.getName(), analysis.study(), study -> {
        analysis.export(study, output, file.toPath());
        return "Saved " + file + ".";
      }, tasks::say);
    }
  }

  private boolean confirmed(String question) {
    return JOptionPane.showConfirmDialog(
        tasks.component().getParent(), Widgets.label(question), "Save", JOptionPane.YES_NO_OPTION)
        == JOptionPane.YES_OPTION;
  }
}
