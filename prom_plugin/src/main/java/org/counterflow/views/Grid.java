package org.counterflow.views;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.swing.DefaultCellEditor;
import javax.swing.JComponent;
import javax.swing.JTable;
import javax.swing.JTextField;
import javax.swing.ListSelectionModel;
import javax.swing.RowFilter;
import javax.swing.table.AbstractTableModel;
import javax.swing.table.DefaultTableCellRenderer;
import javax.swing.table.TableColumn;
import javax.swing.table.TableRowSorter;

/** A table of items that can be sorted and searched. */
final class Grid<T> {
  /** Columns under this width leave spare room to the others. */
  private static final int NARROW = 100;

  private final List<Function<T, ?>> getters = new ArrayList<>();
  private final List<BiConsumer<T, Object>> setters = new ArrayList<>();
  private final List<Class<?>> types = new ArrayList<>();
  private List<T> items = new ArrayList<>();
  private final Rows rows = new Rows();
  private final JTable table = Widgets.plain(new JTable(rows));
  private final TableRowSorter<Rows> sorter = new TableRowSorter<>(rows);

  Grid(String name) {
    table.setName(name);
    table.setAutoCreateColumnsFromModel(false);
    table.setRowSorter(sorter);
    table.setDefaultRenderer(Object.class, Widgets.plain(new DefaultTableCellRenderer()));
    table.setSelectionMode(ListSelectionModel.SINGLE_SELECTION);
    table.setRowHeight(22);
    table.setGridColor(Widgets.LINE);
    table.setSelectionBackground(Widgets.PALE);
    table.setSelectionForeground(Widgets.INK);
    table.getTableHeader().setReorderingAllowed(false);
  }

  /** A text that sorts by the number behind it, with missing numbers first. */
  static final class Amount implements Comparable<Amount> {
    private static final Comparator<Amount> ORDER = Comparator
        .comparingDouble((Amount amount) -> Double.isNaN(amount.number) ? Double.NEGATIVE_INFINITY : amount.number)
        .thenComparing(Amount::toString);

    private final String text;
    private final double number;

    Amount(String text, double number) {
      this.text = text;
      this.number = number;
    }

    @Override
    public int compareTo(Amount other) {
      return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
      return text;
    }
  }

  Grid<T> text(String title, int width, Function<T, String> getter) {
    return column(title, width, String.class, getter, null);
  }

  Grid<T> amount(String title, int width, Function<T, Amount> getter) {
    return column(title, width, Amount.class, getter, null);
  }

  Grid<T> tick(String title, Function<T, Boolean> getter, BiConsumer<T, Boolean> setter) {
    return column(title, 55, Boolean.class, getter, (item, value) -> setter.accept(item, (Boolean) value));
  }

  Grid<T> input(String title, Function<T, String> getter, BiConsumer<T, String> setter) {
    return column(title, 70, String.class, getter, (item, value) -> setter.accept(item, value.toString().trim()));
  }

  Grid<T> choice(String title, List<String> options, Function<T, String> getter, BiConsumer<T, String> setter) {
    column(title, 90, String.class, getter, (item, value) -> setter.accept(item, value.toString()));
    table.getColumnModel().getColumn(getters.size() - 1).setCellEditor(new DefaultCellEditor(Widgets.choice(options)));
    return this;
  }

  private Grid<T> column(String title, int width, Class<?> type, Function<T, ?> getter, BiConsumer<T, Object> setter) {
    TableColumn column = new TableColumn(getters.size(), width);
    column.setHeaderValue(title);
    column.setMaxWidth(width < NARROW ? NARROW : Integer.MAX_VALUE);
    getters.add(getter);
    setters.add(setter);
    types.add(type);
    rows.fireTableStructureChanged();
    table.addColumn(column);
    return this;
  }

  void show(List<T> shown) {
    table.removeEditor();
    items = shown;
    rows.fireTableDataChanged();
  }

  /** Shows what has changed in the items, and keeps the selection. */
  void refresh() {
    table.repaint();
  }

  /** The items, with the cell that is being typed in. */
  List<T> items() {
    if (table.isEditing()) {
      table.getCellEditor().stopCellEditing();
    }
    return items;
  }

  /** Selects an item, or the first row if that item is not shown. */
  void select(int index) {
    if (table.getRowCount() > 0) {
      int row = index < 0 ? 0 : Math.max(table.convertRowIndexToView(index), 0);
      table.changeSelection(row, 0, false, false);
    }
  }

  void onSelection(Consumer<T> listener) {
    table.getSelectionModel().addListSelectionListener(event -> {
      if (!event.getValueIsAdjusting() && table.getSelectedRow() >= 0) {
        listener.accept(items.get(table.convertRowIndexToModel(table.getSelectedRow())));
      }
    });
  }

  JComponent searchable() {
    JTextField search = Widgets.plain(new JTextField());
    search.addCaretListener(
        event -> sorter.setRowFilter(RowFilter.regexFilter("(?iu)" + Pattern.quote(search.getText().trim()))));
    return Widgets.stack(Widgets.beside(Widgets.label("Find"), search, null), Widgets.scrolling(table), null);
  }

  private final class Rows extends AbstractTableModel {
    private static final long serialVersionUID = 1;

    @Override
    public int getRowCount() {
      return items.size();
    }

    @Override
    public int getColumnCount() {
      return getters.size();
    }

    @Override
    public Class<?> getColumnClass(int column) {
      return types.get(column);
    }

    @Override
    public Object getValueAt(int row, int column) {
      return getters.get(column).apply(items.get(row));
    }

    @Override
    public boolean isCellEditable(int row, int column) {
      return setters.get(column) != null;
    }

    @Override
    public void setValueAt(Object value, int row, int column) {
      setters.get(column).accept(items.get(row), value);
      fireTableRowsUpdated(row, row);
    }
  }
}
