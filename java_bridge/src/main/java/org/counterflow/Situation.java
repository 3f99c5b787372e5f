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
  /** In words: what its explanation found if the engine has one, and otherwise how it went. */
  public final String state;

  Situation(Table.Row row) {
    caseId = row.text("case");
    number = (int) row.number("situation");
    observed = row.text("observed");
    state = row.text("state");
    value = row.number("value");
  }
}
