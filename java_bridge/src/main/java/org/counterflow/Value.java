package org.counterflow;

import java.util.List;
import java.util.function.IntFunction;

/** A feature's value in one situation. */
public final class Value {
  /** The feature's name. */
  public final String feature;
  /** The value, in words. */
  public final String text;
  /** The values that the feature can take; none if it is a number, a duration or a date. */
  public final List<String> levels;

  private Value(Table.Row row, List<String> levels) {
    feature = row.text("name");
    text = row.text("text");
    this.levels = levels;
  }

  static List<Value> listed(Message reply) {
    IntFunction<List<String>> levels = reply.children("levels", row -> row.text("text"));
    return reply.rows("items", row -> new Value(row, levels.apply(row.index())));
  }
}
