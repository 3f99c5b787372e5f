package org.counterflow;

/** How much a feature tells about the target. */
public final class Recommendation {
  /** The feature's name. */
  public final String feature;
  /** Higher is better; the scale is the method's. */
  public final double score;
  /** Whether the method would keep the feature. */
  public final boolean recommended;

  Recommendation(Table.Row row) {
    feature = row.text("name");
    score = row.number("score");
    recommended = row.flag("recommended");
  }
}
