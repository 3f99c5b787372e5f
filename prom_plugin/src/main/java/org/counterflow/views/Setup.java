package org.counterflow.views;

import java.io.File;
import java.util.List;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import org.counterflow.setup.Environment;
import org.counterflow.setup.Pythons;

/** The page on which the user lets Counterflow install its engine. Nothing is installed before they press Set up. */
public final class Setup {
  private final Environment environment;
  private final List<File> folders;
  private final Tasks tasks = new Tasks();
  private final JTextField python = Form.field("python", "");
  private final JButton start = Widgets.button("Set up", this::create);
  private final JComponent panel;
  private volatile boolean ready;

  private Setup(Environment environment, List<File> folders) {
    this.environment = environment;
    this.folders = folders;
    String terms = "Counterflow's analysis runs in Python. Set up makes a private Python environment in\n\n"
        + environment.folder() + "\n\nand lets pip download the libraries that it needs, which take about "
        + "1 GB there. This is done once, and takes a few minutes. Your own Python stays as it is, and your logs "
        + "never leave this computer. To undo it, delete that folder.";
    JComponent form = new Form().add("Python", Form.browsable(python), "Version 3.11 or later.").component();
    JComponent buttons = Widgets.row(start, Widgets.button("Look again", this::look));
    JComponent top = Widgets.stack(Widgets.paragraph(terms, Widgets.INK), form, buttons);
    panel = Widgets.stack(top, tasks.component(), null);
    look();
  }

  /**
   * Shows the page, from a thread other than Swing's, until the engine is there or the user gives up.
   *
   * @param folders where to look for a Python
   * @return whether the engine is there
   */
  public static boolean run(Environment environment, List<File> folders, Wizard.Dialog dialog) {
    Setup page = Wizard.onSwing(() -> new Setup(environment, folders));
    while (dialog.show("Counterflow: Set up the engine", true, false, Wizard.onSwing(() -> Wizard.framed(page.panel)))
        != Wizard.Move.CANCEL) {
      if (page.ready) {
        return true;
      }
      SwingUtilities.invokeLater(() -> page.tasks.warn("Press Set up first, and wait until the engine is ready."));
    }
    SwingUtilities.invokeLater(page.tasks::cancel);
    return false;
  }

  private void look() {
    tasks.run("Looking for Python", progress -> Pythons.find(folders), found -> {
      found.ifPresent(python::setText);
      if (!found.isPresent()) {
        tasks.warn("No suitable Python was found. " + Pythons.WHERE_TO_GET
            + " and press Look again, or browse to one that you have.");
      }
    });
  }

  private void create() {
    String base = python.getText().trim().replaceAll("^\"|\"$", ""); // Windows copies a path with its quotes.
    if (base.isEmpty()) {
      tasks.warn("Choose a Python first. " + Pythons.WHERE_TO_GET);
    } else if (!tasks.busy()) {
      tasks.run("Setting up", progress -> {
        environment.create(base, progress);
        return "The engine is ready. Press Next.";
      }, done -> {
        ready = true;
        start.setEnabled(false);
        tasks.say(done);
      });
    }
  }
}
