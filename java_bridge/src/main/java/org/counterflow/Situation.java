package org.counterflow;

/** One occasion of the target in a case. Most targets have one per case. */
public final class Situation {
  /** The case's id. */
  public final String caseId;
  /** From 1 within the case. */
  public final int number;
  /** The target's value, in words. */
  public final String observed;
  /** The target's value if it is a number, with durations in seconds; otherwise NaN. */
  public final double value;

  Situation(Table.Row row) {
    caseId = row.text("case");
    number = (int) row.number("situation");
    observed = row.text("observed");
    value = row.number("value");
  }
}
