package org.counterflow;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A typed column, held in the bytes that it crosses as. Values of mixed types turn it into text. */
final class Column {
  /** The ordinal is the type's number in the protocol. */
  private enum Type {
    TEXT(4), NUMBER(8), FLAG(1), TIME(8);

    private final int width;

    Type(int width) {
      this.width = width;
    }
  }

  private static final long LARGEST_EXACT = 1L << 53;
  private static final long MICROSECONDS = 1_000_000;
  private static final long NO_TIME = Long.MIN_VALUE;

  private final List<String> words = new ArrayList<>();
  private final Map<String, Integer> codes = new HashMap<>();
  private Type type;
  private ByteBuffer cells = buffer(64);

  private Column(Type type) {
    this.type = type;
  }

  /** An empty column for values like this one. */
  static Column like(Object value) {
    return new Column(typeOf(value));
  }

  private static Type typeOf(Object value) {
    if (value instanceof Number) {
      boolean rounded = value instanceof Long && Math.abs((Long) value) > LARGEST_EXACT;
      return rounded ? Type.TEXT : Type.NUMBER;
    }
    if (value instanceof Boolean) {
      return Type.FLAG;
    }
    return value instanceof Instant ? Type.TIME : Type.TEXT;
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private int size() {
    return cells.position() / type.width;
  }

  /** Sets the last row so far; the rows that were passed over are missing. */
  void set(int row, Object value) {
    if (type != Type.TEXT && typeOf(value) != type) {
      becomeText();
    }
    padTo(row);
    cells.position(row * type.width);
    append(value);
  }

  private void padTo(int rows) {
    while (size() < rows) {
      append(null);
    }
  }

  private void becomeText() {
    Object[] values = new Object[size()];
    for (int row = 0; row < values.length; row++) {
      values[row] = get(row);
    }
    type = Type.TEXT;
    cells.position(0);
    for (Object value : values) {
      append(value);
    }
  }

  private void append(Object value) {
    if (cells.remaining() < type.width) {
      cells = buffer(Encoder.grown(cells.position(), type.width)).put(cells.array(), 0, cells.position());
    }
    if (type == Type.TEXT) {
      cells.putInt(value == null ? -1 : code(spelled(value)));
    } else if (type == Type.NUMBER) {
      cells.putDouble(value == null ? Double.NaN : ((Number) value).doubleValue());
    } else if (type == Type.FLAG) {
      cells.put((byte) (value == null ? -1 : (Boolean) value ? 1 : 0));
    } else {
      cells.putLong(value == null ? NO_TIME : microseconds((Instant) value));
    }
  }

  private static long microseconds(Instant time) {
    return time.getEpochSecond() * MICROSECONDS + time.getNano() / 1000;
  }

  /** A whole number reads the same whether it came before the first text or after it. */
  private static String spelled(Object value) {
    boolean decimal = value instanceof Double && Double.isFinite((Double) value);
    return decimal ? BigDecimal.valueOf((Double) value).stripTrailingZeros().toPlainString() : value.toString();
  }

  private int code(String word) {
    Integer code = codes.get(word);
    if (code == null) {
      code = words.size();
      codes.put(word, code);
      words.add(word);
    }
    return code;
  }

  /** A String, Double, Boolean or Instant; null where it is missing. */
  Object get(int row) {
    if (row >= size()) {
      return null;
    }
    int at = row * type.width;
    if (type == Type.TEXT) {
      return cells.getInt(at) < 0 ? null : words.get(cells.getInt(at));
    }
    if (type == Type.NUMBER) {
      return Double.isNaN(cells.getDouble(at)) ? null : (Object) cells.getDouble(at);
    }
    if (type == Type.FLAG) {
      return cells.get(at) < 0 ? null : (Object) (cells.get(at) > 0);
    }
    long time = cells.getLong(at);
    return time == NO_TIME ? null : Instant.ofEpochSecond(time / MICROSECONDS, time % MICROSECONDS * 1000);
  }

  void write(Encoder out, int rows) {
    padTo(rows);
    out.count(type.ordinal());
    if (type == Type.TEXT) {
      out.count(words.size());
      words.forEach(out::text);
    }
    out.bytes(cells.array(), cells.position());
  }

  static Column read(Decoder in, int rows) {
    Column column = new Column(Type.values()[in.count(Type.values().length - 1)]);
    for (int left = column.type == Type.TEXT ? in.count(Table.MAX_ROWS) : 0; left > 0; left--) {
      column.words.add(in.text());
    }
    byte[] bytes = in.bytes((long) rows * column.type.width);
    column.cells = buffer(bytes.length).put(bytes);
    for (int row = 0; column.type == Type.TEXT && row < rows; row++) {
      Decoder.require(column.cells.getInt(row * Type.TEXT.width) < column.words.size());
    }
    return column;
  }
}
