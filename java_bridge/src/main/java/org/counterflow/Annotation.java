package org.counterflow;

/** What came of one case, to be written beside it in a log. */
public final class Annotation {
  /** The case's place in the log, from 0. */
  public final int index;
  /** The case's id. */
  public final String caseId;
  /** Whether it missed the goal. A case that is still running has not. */
  public final boolean missed;
  /** An answer's status in lower case, or {@code left_out} where the study has no situation of the case. */
  public final String status;
  /** Its best explanation, or why there is none; empty for a case that met the goal. */
  public final String explanation;
  /** That explanation's chance of meeting the goal; NaN where there is none. */
  public final double chance;

  Annotation(Table.Row row) {
    index = row.index();
    caseId = row.text("case");
    missed = row.flag("missed");
    status = row.text("status");
    explanation = row.text("explanation");
    chance = row.number("chance");
  }
}
