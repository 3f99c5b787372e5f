package org.counterflow;

import java.util.List;
import java.util.function.Function;

/**
 * A list with what the engine says about it.
 *
 * @param <T> what is listed
 */
public final class Listing<T> {
  /** A sentence that sums the list up. */
  public final String headline;
  /** The list. */
  public final List<T> items;
  /** What was assumed or left out. */
  public final List<String> notes;

  Listing(Message reply, Function<Table.Row, T> convert) {
    headline = reply.option("headline");
    items = reply.rows("items", convert);
    notes = reply.texts("notes");
  }
}
