package org.counterflow.views;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.swing.JComponent;
import javax.swing.JProgressBar;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import org.counterflow.EngineException;
import org.counterflow.Progress;
import org.counterflow.Study;

/** Asks the engine away from Swing's thread, and shows the progress, a Cancel button and any error. */
final class Tasks {
  /** The name of the work that fills a tab. */
  static final String BACKGROUND = "Working";

  private final Map<String, Task<?>> running = new LinkedHashMap<>();
  private final JTextArea message = Widgets.paragraph("", Widgets.MUTED);
  private final JProgressBar bar = new JProgressBar();
  private final JComponent busy = Widgets.row(bar, Widgets.button("Cancel", this::abort));
  private final JComponent panel = Widgets.beside(null, message, busy);
  private Consumer<Boolean> onBusy = busy -> { };
  private volatile int cancellations;

  Tasks() {
    message.setName("status");
    message.setRows(2);
    busy.setVisible(false);
  }

  JComponent component() {
    return panel;
  }

  /** Runs `question`, and then `use` on Swing's thread. It replaces a running task of the same name. */
  <T> void run(String name, Study study, Function<Study, T> question, Consumer<T> use) {
    run(name, progress -> question.apply(study.watchedBy(progress)), use);
  }

  <T> void run(String name, Function<Progress, T> work, Consumer<T> use) {
    Task<T> task = new Task<>(name, work, use);
    Task<?> earlier = running.put(name, task);
    if (earlier != null) {
      earlier.cancel();
    }
    show(name, 0, 0);
    Thread thread = new Thread(task.result, name);
    thread.setDaemon(true);
    thread.start();
  }

  void say(String text) {
    message.setForeground(Widgets.MUTED);
    message.setText(text);
  }

  void warn(String text) {
    message.setForeground(Widgets.BAD);
    message.setText(text);
  }

  private void abort() {
    cancellations++;
    cancel();
  }

  void cancel() {
    for (Task<?> task : running.values().toArray(new Task<?>[0])) {
      task.cancel();
    }
  }

  /** Stops a task without a word. */
  void cancel(String name) {
    Task<?> task = running.remove(name);
    if (task != null) {
      task.cancel();
      say("");
      showBusy();
    }
  }

  boolean busy() {
    return !running.isEmpty();
  }

  void onBusy(Consumer<Boolean> listener) {
    onBusy = listener;
  }

  private void showBusy() {
    busy.setVisible(busy());
    onBusy.accept(busy());
  }

  private void show(String stage, long done, long total) {
    say(stage + "\u2026");
    bar.setIndeterminate(total == 0);
    bar.setValue(total == 0 ? 0 : (int) (100 * done / total));
    showBusy();
  }

  /** No SwingWorker, as that holds each answer back for a thirtieth of a second. */
  private final class Task<T> implements Progress {
    private final int cancellationsBefore = cancellations;
    private final String name;
    private final Consumer<T> use;
    private final FutureTask<T> result;

    Task(String name, Function<Progress, T> work, Consumer<T> use) {
      this.name = name;
      this.use = use;
      result = new FutureTask<T>(() -> work.apply(this)) {
        @Override
        protected void done() {
          SwingUtilities.invokeLater(Task.this::finish);
        }
      };
    }

    void cancel() {
      if (result.cancel(true)) {
        finish();
      }
    }

    @Override
    public void report(String stage, long done, long total) {
      SwingUtilities.invokeLater(() -> {
        if (!result.isDone()) {
          show(stage, done, total);
        }
      });
    }

    /** Turning to another tab or typing on must not cost the model; only Cancel may. */
    @Override
    public int patience() {
      return cancellations > cancellationsBefore ? Progress.super.patience() : Integer.MAX_VALUE;
    }

    private void finish() {
      if (!running.remove(name, this)) {
        return;
      }
      showBusy();
      try {
        T answer = result.get();
        say("");
        use.accept(answer);
      } catch (CancellationException | InterruptedException stopped) {
        say("Cancelled.");
      } catch (ExecutionException failed) {
        Throwable cause = failed.getCause();
        warn(cause instanceof EngineException ? cause.getMessage() : name + " failed: " + cause);
      }
    }
  }
}
