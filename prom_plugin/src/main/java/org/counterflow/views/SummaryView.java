package org.counterflow.views;

import javax.swing.JComponent;
import org.counterflow.Document;
import org.counterflow.Study;

/** What sets the missed cases apart and then, as that takes longer, which changes would have saved them. */
final class SummaryView {
  private final Analysis analysis;
  private final Tasks tasks;
  private final Runnable explained;
  private final DocumentPane pane = new DocumentPane("summary");
  private boolean complete;

  SummaryView(Analysis analysis, Tasks tasks, Runnable explained) {
    this.analysis = analysis;
    this.tasks = tasks;
    this.explained = explained;
  }

  JComponent component() {
    return pane.component();
  }

  /** As {@link Page#prepare}. */
  Runnable prepare(Study study) {
    Document drivers = study.drivers();
    return () -> {
      pane.show(drivers);
      complete = false;
      resume();
    };
  }

  /** The engine keeps what it had explained when the user turned to another tab. */
  void resume() {
    if (!complete) {
      tasks.run(Tasks.BACKGROUND, analysis.study(), Study::summary, summary -> {
        complete = true;
        pane.show(summary);
        explained.run();
      });
    }
  }
}
