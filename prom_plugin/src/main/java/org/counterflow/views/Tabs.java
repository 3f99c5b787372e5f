package org.counterflow.views;

import java.awt.CardLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.swing.JComponent;
import javax.swing.JPanel;
import javax.swing.JTabbedPane;
import org.counterflow.Study;

/** Tabs that fill themselves when they are opened. Nothing of an earlier study stays on show. */
final class Tabs {
  private static final String EMPTY = "empty";
  private static final String FILLED = "filled";

  private final Analysis analysis;
  private final Tasks tasks;
  private final JTabbedPane pane = Widgets.plain(new JTabbedPane());
  private final List<Tab> tabs = new ArrayList<>();

  private final class Tab {
    private final CardLayout cards = new CardLayout();
    private final JPanel panel = new JPanel(cards);
    private final Function<Study, Runnable> prepare;
    private Runnable reopened = () -> { };
    private boolean filled;

    Tab(JComponent content, Function<Study, Runnable> prepare) {
      this.prepare = prepare;
      panel.add(Widgets.padded(Widgets.row(Widgets.button("Load", Tabs.this::load))), EMPTY);
      panel.add(Widgets.padded(Widgets.stack(null, content, null)), FILLED);
    }

    void fill(boolean now) {
      filled = now;
      cards.show(panel, now ? FILLED : EMPTY);
    }
  }

  Tabs(Analysis analysis, Tasks tasks) {
    this.analysis = analysis;
    this.tasks = tasks;
    tasks.onBusy(busy -> tabs.forEach(tab -> ((JPanel) tab.panel.getComponent(0)).getComponent(0).setVisible(!busy)));
  }

  JComponent component() {
    return pane;
  }

  /** `prepare` is as {@link Page#prepare}. */
  Tabs add(String title, JComponent content, Function<Study, Runnable> prepare) {
    Tab tab = new Tab(content, prepare);
    tabs.add(tab);
    pane.addTab(title, tab.panel);
    return this;
  }

  /** What to do when the tab that was added last is opened again. */
  Tabs onReopening(Runnable action) {
    tabs.get(tabs.size() - 1).reopened = action;
    return this;
  }

  /** From now on, opening a tab fills it. */
  void begin() {
    pane.addChangeListener(event -> load());
  }

  /** The study has changed. */
  void reload() {
    tabs.forEach(tab -> tab.fill(false));
    load();
  }

  /** One tab is out of date. */
  void outdate(String title) {
    tabs.get(pane.indexOfTab(title)).fill(false);
  }

  /** The work for a tab that the user has left gives way. */
  private void load() {
    Tab tab = tabs.get(pane.getSelectedIndex());
    tasks.cancel(Tasks.BACKGROUND);
    if (tab.filled) {
      tab.reopened.run();
    } else {
      tasks.run(Tasks.BACKGROUND, analysis.study(), tab.prepare, show -> {
        tab.fill(true);
        show.run();
      });
    }
  }
}
