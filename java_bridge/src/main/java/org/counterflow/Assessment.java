package org.counterflow;

/** What a feature is to the organisation, and why. */
public final class Assessment {
  /** The feature's name. */
  public final String feature;
  /** One of decision, person, timing, fact, hindsight and id. */
  public final String role;
  /** Whether explanations may change it. */
  public final boolean lever;
  /** Whether it is a lever only on the assumption that the organisation sets it. */
  public final boolean assumed;
  /** Why it has that role, or why it is no lever. */
  public final String reason;
  /** Whether the user took it off the levers. */
  public final boolean fixed;
  /** The least value that the user allows it; empty if there is none. */
  public final String low;
  /** The greatest. */
  public final String high;

  Assessment(Table.Row row) {
    feature = row.text("name");
    role = row.text("role");
    lever = row.flag("lever");
    assumed = row.flag("assumed");
    reason = row.text("reason");
    fixed = row.flag("fixed");
    low = row.text("low");
    high = row.text("high");
  }
}
