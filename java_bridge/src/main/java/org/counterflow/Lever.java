package org.counterflow;

import java.util.List;
import java.util.function.IntFunction;

/** An actionable feature, with its value in one situation. */
public final class Lever {
  /** The feature's name. */
  public final String feature;
  /** Its value, as a what-if takes it; empty if it has none. */
  public final String value;
  /** The same, rounded for reading. */
  public final String shown;
  /** The values that the feature can take; none if it is a number, a duration or a date. */
  public final List<String> levels;

  private Lever(Table.Row row, List<String> levels) {
    feature = row.text("name");
    value = row.text("value");
    shown = row.text("shown");
    this.levels = levels;
  }

  static List<Lever> listed(Message reply) {
    IntFunction<List<String>> levels = reply.children("levels", row -> row.text("text"));
    return reply.rows("items", row -> new Lever(row, levels.apply(row.index())));
  }
}
