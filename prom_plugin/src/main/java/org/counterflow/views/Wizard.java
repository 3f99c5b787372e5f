package org.counterflow.views;

import java.awt.Dimension;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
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

  /** A page lacks something that the engine would not miss. */
  static final class Incomplete extends RuntimeException {
    private static final long serialVersionUID = 1;

    Incomplete(String message) {
      super(message);
    }
  }

  private final Tasks tasks = new Tasks();
  private final List<Page> pages =
      Arrays.asList(new GoalPage(), new FeaturesPage(tasks), new LeversPage(), new ModelPage());
  /** Before each page and after the last, so that going back forgets what the later pages set. */
  private final Study[] studies = new Study[pages.size() + 1];
  private boolean begun;

  private Wizard() { }

  /** Runs the wizard from a thread other than Swing's, and returns the study unless the user gave up. */
  public static Optional<Study> run(Study log, Dialog dialog) {
    return onSwing(Wizard::new).lead(log, dialog);
  }

  private Optional<Study> lead(Study log, Dialog dialog) {
    studies[0] = log;
    attempt(this::begin);
    for (int at = 0; at < pages.size();) {
      int shown = at;
      Page page = pages.get(at);
      String title = "Counterflow " + (at + 1) + "/" + pages.size() + ": " + page.title();
      Move move = dialog.show(title, at == 0, at == pages.size() - 1, onSwing(() -> framed(page)));
      SwingUtilities.invokeLater(() -> {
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
  private JComponent framed(Page page) {
    JComponent frame =
        Widgets.stack(null, Widgets.padded(Widgets.stack(null, page.component(), tasks.component())), null);
    frame.setPreferredSize(new Dimension(640, 480));
    return frame;
  }

  private void begin() {
    SwingUtilities.invokeLater(pages.get(0).prepare(studies[0]));
    begun = true;
  }

  private void leave(int at) {
    if (!begun) {
      begin();
    }
    studies[at + 1] = onSwing(pages.get(at)::entered).apply(studies[at]);
    if (at + 1 < pages.size()) {
      SwingUtilities.invokeLater(pages.get(at + 1).prepare(studies[at + 1]));
    }
  }

  private boolean attempt(Runnable step) {
    try {
      step.run();
      return true;
    } catch (EngineException | Incomplete refused) {
      SwingUtilities.invokeLater(() -> tasks.warn(refused.getMessage()));
      return false;
    }
  }

  private static <T> T onSwing(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, SwingUtilities::invokeLater).join();
    } catch (CompletionException failed) {
      throw failed.getCause() instanceof Incomplete ? (Incomplete) failed.getCause() : failed;
    }
  }
}
