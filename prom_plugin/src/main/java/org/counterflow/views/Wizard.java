package org.counterflow.views;

import java.awt.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.swing.JComponent;
import javax.swing.SwingUtilities;
import org.counterflow.EngineException;
import org.counterflow.Study;

/** Leads from a log to a complete study. An error brings its page back, with the message and what was entered. */
public final class Wizard {
  /** The button that the user pressed. */
  public enum Move { BACK, FORWARD, CANCEL }

  /** Where pages are shown. */
  public interface Dialog {
    /** Shows a page and waits for a button. */
    Move show(String title, boolean first, boolean last, JComponent page);
  }

  private final Tasks tasks = new Tasks();
  private final List<Page> pages = Arrays.asList(
      new LogPage(), new GoalPage(tasks), new FeaturesPage(tasks), new RolesPage(),
      new SettingsPage("Model", "Counterflow learns a causal model from the log. You need change nothing here.",
          "confidence", "k", "knowledge", "equations", "model", "predictor"));
  /** Before each page and after the last, so that going back forgets what the later pages set. */
  private final Study[] studies = new Study[pages.size() + 1];

  private Wizard() { }

  /** Runs the wizard from a thread other than Swing's, and returns the study unless the user gave up. */
  public static Optional<Study> run(Study log, Dialog dialog) {
    return onSwing(Wizard::new).lead(log, dialog);
  }

  private Optional<Study> lead(Study log, Dialog dialog) {
    studies[0] = log;
    boolean begun = false;
    for (int at = 0; at < pages.size();) {
      if (at == 0 && !begun) {
        begun = attempt(() -> later(pages.get(0).prepare(log)));
      }
      int shown = at;
      Page page = pages.get(at);
      String title = "Counterflow " + (at + 1) + "/" + pages.size() + ": " + page.title();
      Move move = dialog.show(title, at == 0, at == pages.size() - 1,
          onSwing(() -> framed(Widgets.stack(null, page.component(), tasks.component()))));
      later(() -> {
        page.leave();
        tasks.cancel();
        tasks.say("");
      });
      if (move == Move.CANCEL) {
        return Optional.empty();
      }
      at += move == Move.BACK ? -1 : attempt(() -> leave(shown)) ? 1 : 0;
    }
    return Optional.of(studies[pages.size()]);
  }

  /** ProM strips a page's own border, and scrolls one that asks for more room than there is. */
  static JComponent framed(JComponent page) {
    JComponent frame = Widgets.stack(null, Widgets.padded(page), null);
    frame.setPreferredSize(new Dimension(640, 480));
    return frame;
  }

  /** The next page is prepared before it is shown, so what it cannot do is blamed on the page that caused it. */
  private void leave(int at) {
    studies[at + 1] = onSwing(pages.get(at)::entered).apply(studies[at]);
    if (at + 1 < pages.size()) {
      later(pages.get(at + 1).prepare(studies[at + 1]));
    }
  }

  private boolean attempt(Runnable step) {
    try {
      step.run();
      return true;
    } catch (EngineException refused) {
      later(() -> tasks.warn(refused.getMessage()));
      return false;
    }
  }

  static void later(Runnable work) {
    SwingUtilities.invokeLater(work);
  }

  static <T> T onSwing(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, SwingUtilities::invokeLater).join();
  }
}
