package org.counterflow;

/** A bar of the target's distribution: a value, or a stretch of values. */
public final class Bin {
  /** Its values, in words. */
  public final String label;
  /** How many situations have them. */
  public final int count;
  /** How many of those miss the goal; 0 without a goal. */
  public final int missed;

  Bin(Table.Row row) {
    label = row.text("label");
    count = (int) row.number("count");
    missed = (int) row.number("missed");
  }
}
