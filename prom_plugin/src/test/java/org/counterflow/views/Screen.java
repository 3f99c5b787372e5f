package org.counterflow.views;

import static org.junit.jupiter.api.Assertions.assertNull;

import java.awt.Component;
import java.awt.Container;
import java.awt.Graphics;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JList;
import javax.swing.JTabbedPane;
import javax.swing.JTable;
import javax.swing.SwingUtilities;
import javax.swing.plaf.basic.BasicHTML;
import javax.swing.text.JTextComponent;

/** Uses a panel as an analyst would, on Swing's thread. */
final class Screen {
  private final JComponent root;

  Screen(JComponent root) {
    this.root = root;
  }

  static <T> T get(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, SwingUtilities::invokeLater).join();
  }

  static void act(Runnable work) {
    CompletableFuture.runAsync(work, SwingUtilities::invokeLater).join();
  }

  private static Stream<Component> tree(Component top) {
    return Stream.concat(Stream.of(top), Arrays.stream(((Container) top).getComponents()).flatMap(Screen::tree));
  }

  private <T> T find(Class<T> type, Predicate<T> wanted) {
    return get(() -> tree(root).filter(type::isInstance).map(type::cast).filter(wanted).findFirst().get());
  }

  <T extends Component> T named(Class<T> type, String name) {
    return find(type, part -> name.equals(part.getName()));
  }

  String text(String name) {
    return get(named(JTextComponent.class, name)::getText);
  }

  /** The text once it is as wanted; an error or the test's time limit ends the wait otherwise. */
  String await(String name, Predicate<String> wanted) {
    while (!wanted.test(text(name))) {
      boolean failed = Widgets.BAD.equals(get(named(JComponent.class, "status")::getForeground));
      if (Thread.interrupted() || failed && !name.equals("status")) {
        throw new AssertionError(name + " stayed: " + text(name) + "; status: " + text("status"));
      }
      LockSupport.parkNanos(20_000_000);
    }
    return text(name);
  }

  void type(String name, String text) {
    JTextComponent field = named(JTextComponent.class, name);
    act(() -> field.setText(text));
  }

  void choose(String name, String option) {
    JComboBox<?> box = named(JComboBox.class, name);
    act(() -> box.setSelectedItem(option));
  }

  void click(String label) {
    act(find(JButton.class, button -> label.equals(button.getText()))::doClick);
  }

  void openTab(String title) {
    JTabbedPane tabs = find(JTabbedPane.class, any -> true);
    act(() -> tabs.setSelectedIndex(tabs.indexOfTab(title)));
  }

  /** Waits for all work to end. */
  void settle() {
    JButton cancel = find(JButton.class, button -> "Cancel".equals(button.getText()));
    await("status", text -> !get(cancel.getParent()::isVisible));
  }

  /** Sets a cell in the row whose second column is `feature`. */
  void enter(String name, String feature, int column, Object value) {
    JTable table = named(JTable.class, name);
    act(() -> {
      int row = 0;
      while (!feature.equals(table.getValueAt(row, 1))) {
        row++;
      }
      table.setValueAt(value, row, column);
    });
  }

  /** Paints everything, and checks that Swing made HTML of no label, cell or option. */
  void assertPlain() {
    act(() -> {
      root.setSize(1200, 800);
      tree(root).forEach(Component::doLayout);
      Graphics canvas = new BufferedImage(1200, 800, BufferedImage.TYPE_INT_RGB).getGraphics();
      root.paint(canvas);
      tree(root).flatMap(Screen::withRenderers).filter(JComponent.class::isInstance)
          .forEach(part -> assertNull(((JComponent) part).getClientProperty(BasicHTML.propertyKey), part::toString));
    });
  }

  @SuppressWarnings("unchecked")
  private static Stream<Component> withRenderers(Component part) {
    if (part instanceof JComboBox) {
      return Stream.of(((JComboBox<String>) part).getRenderer()
          .getListCellRendererComponent(new JList<>(), "<html><b>name", 0, false, false));
    }
    if (part instanceof JTable) {
      JTable table = (JTable) part;
      return Stream.of(String.class, Grid.Amount.class).map(type -> table.getDefaultRenderer(type)
          .getTableCellRendererComponent(table, "<html><b>name", false, false, -1, -1));
    }
    return Stream.of(part);
  }
}
