package org.counterflow;

/** Something that can be measured in a situation. */
public final class Feature {
  /** The name that settings use, such as {@code duration(Test)}. */
  public final String name;
  /** Such as "number", "duration" or "category". */
  public final String kind;
  /** One of its values, where {@link Study#inspect} has one. */
  public final String example;
  /** Whether explanations may change it; set by {@link Study#features}. */
  public final boolean actionable;

  Feature(Table.Row row) {
    name = row.text("name");
    kind = row.text("kind");
    example = row.text("example");
    actionable = row.flag("actionable");
  }
}
