package org.counterflow;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A verb, text options and named tables. protocol.py has the format. */
final class Message {
  static final int MAX_BYTES = 2000 << 20;
  private static final int VERSION = 1;
  private static final int MAX_PARTS = 64;

  private final String verb;
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Map<String, Table> tables = new LinkedHashMap<>();

  Message(String verb) {
    this.verb = verb;
  }

  Message with(String name, Object option) {
    options.put(name, option.toString());
    return this;
  }

  Message with(String name, Table table) {
    tables.put(name, table);
    return this;
  }

  boolean is(String other) {
    return verb.equals(other);
  }

  String option(String name) {
    return options.getOrDefault(name, "");
  }

  <T> List<T> rows(String table, Function<Table.Row, T> convert) {
    return tables.getOrDefault(table, new Table()).map(convert);
  }

  List<String> texts(String table) {
    return rows(table, row -> row.text("text"));
  }

  /** The rows of a table that belong to each row of another, whose index their column "of" holds. */
  <T> IntFunction<List<T>> children(String table, Function<Table.Row, T> convert) {
    Map<Integer, List<T>> groups = new HashMap<>();
    for (Table.Row row : rows(table, Function.identity())) {
      groups.computeIfAbsent((int) row.number("of"), parent -> new ArrayList<>()).add(convert.apply(row));
    }
    return parent -> Collections.unmodifiableList(groups.getOrDefault(parent, Collections.emptyList()));
  }

  byte[] encode() {
    Encoder out = new Encoder();
    out.count(VERSION);
    out.text(verb);
    out.count(options.size());
    options.forEach((name, option) -> {
      out.text(name);
      out.text(option);
    });
    out.count(tables.size());
    tables.forEach((name, table) -> {
      out.text(name);
      table.write(out);
    });
    return out.toBytes();
  }

  static Message decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    if (in.count(Integer.MAX_VALUE) != VERSION) {
      throw new EngineException("The jar and the engine are of different versions of Counterflow. "
          + "Build the jar again; in ProM, install the package again.");
    }
    Message message = new Message(in.text());
    for (int left = in.count(MAX_PARTS); left > 0; left--) {
      message.with(in.text(), in.text());
    }
    for (int left = in.count(MAX_PARTS); left > 0; left--) {
      message.with(in.text(), Table.read(in));
    }
    in.end();
    return message;
  }
}
