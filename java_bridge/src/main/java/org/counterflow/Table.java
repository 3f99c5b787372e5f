package org.counterflow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Named columns of one length, filled row by row. */
final class Table {
  static final int MAX_ROWS = 100_000_000;
  private static final int MAX_COLUMNS = 10_000;

  private final Map<String, Column> columns = new LinkedHashMap<>();
  private int rows;

  /** One row's cells by column name. */
  final class Row {
    private final int index;

    private Row(int index) {
      this.index = index;
    }

    int index() {
      return index;
    }

    Object get(String name) {
      return columns.containsKey(name) ? columns.get(name).get(index) : null;
    }

    String text(String name) {
      return get(name) == null ? "" : (String) get(name);
    }

    double number(String name) {
      return get(name) == null ? Double.NaN : (Double) get(name);
    }

    boolean flag(String name) {
      return Boolean.TRUE.equals(get(name));
    }
  }

  Table addRow() {
    rows++;
    return this;
  }

  /** Sets a cell of the last row. Null and NaN leave it missing. */
  Table set(String name, Object value) {
    if (value != null && !(value instanceof Double && ((Double) value).isNaN())) {
      Column column = columns.get(name);
      if (column == null) {
        column = Column.like(value);
        columns.put(name, column);
      }
      column.set(rows - 1, value);
    }
    return this;
  }

  <T> List<T> map(Function<Row, T> convert) {
    List<T> values = new ArrayList<>();
    for (int row = 0; row < rows; row++) {
      values.add(convert.apply(new Row(row)));
    }
    return Collections.unmodifiableList(values);
  }

  void write(Encoder out) {
    out.count(rows);
    out.count(columns.size());
    columns.forEach((name, column) -> {
      out.text(name);
      column.write(out, rows);
    });
  }

  static Table read(Decoder in) {
    Table table = new Table();
    table.rows = in.count(MAX_ROWS);
    for (int left = in.count(MAX_COLUMNS); left > 0; left--) {
      table.columns.put(in.text(), Column.read(in, table.rows));
    }
    return table;
  }
}
