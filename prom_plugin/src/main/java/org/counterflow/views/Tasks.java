package org.counterflow.views;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.swing.JComponent;
import javax.swing.JProgressBar;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import javax.swing.SwingWorker;
import org.counterflow.EngineException;
import org.counterflow.Study;

/** Asks the engine away from Swing's thread, and shows the progress, a Cancel button and any error. */
final class Tasks {
  private final Map<String, SwingWorker<?, ?>> running = new LinkedHashMap<>();
  private final JTextArea message = Widgets.paragraph("", Widgets.MUTED);
  private final JProgressBar bar = new JProgressBar();
  private final JComponent busy = Widgets.row(bar, Widgets.button("Cancel", this::cancel));
  private final JComponent panel = Widgets.beside(null, message, busy);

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
    Task<T> task = new Task<>(name, study, question, use);
    SwingWorker<?, ?> earlier = running.put(name, task);
    if (earlier != null) {
      earlier.cancel(true);
    }
    show(name, 0, 0);
    task.execute();
  }

  void say(String text) {
    message.setForeground(Widgets.MUTED);
    message.setText(text);
  }

  void warn(String text) {
    message.setForeground(Widgets.BAD);
    message.setText(text);
  }

  void cancel() {
    for (SwingWorker<?, ?> task : running.values().toArray(new SwingWorker<?, ?>[0])) {
      task.cancel(true);
    }
  }

  private void show(String stage, long done, long total) {
    say(stage + "\u2026");
    bar.setIndeterminate(total == 0);
    bar.setValue(total == 0 ? 0 : (int) (100 * done / total));
    busy.setVisible(true);
  }

  private final class Task<T> extends SwingWorker<T, Void> {
    private final String name;
    private final Study study;
    private final Function<Study, T> question;
    private final Consumer<T> use;

    Task(String name, Study study, Function<Study, T> question, Consumer<T> use) {
      this.name = name;
      this.study = study;
      this.question = question;
      this.use = use;
    }

    @Override
    protected T doInBackground() {
      return question.apply(study.watchedBy((stage, done, total) -> SwingUtilities.invokeLater(() -> {
        if (!isDone()) {
          show(stage, done, total);
        }
      })));
    }

    @Override
    protected void done() {
      if (!running.remove(name, this)) {
        return;
      }
      busy.setVisible(!running.isEmpty());
      try {
        T answer = get();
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
