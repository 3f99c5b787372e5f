package org.counterflow;

import java.util.List;
import java.util.function.IntFunction;

/** One setting of a study file, as a field of a form. */
public final class Setting {
  /** Its name in a study file. */
  public final String name;
  /** What messages call it. */
  public final String label;
  /** What it means, and how it is typed. */
  public final String help;
  /** Its value, as {@link Study#withEntries} takes it; empty if it has none. */
  public final String value;
  /** That value's items, if it is a list of texts. */
  public final List<String> items;
  /** Values to offer; there may be others. */
  public final List<String> choices;
  /** Whether it names a file. */
  public final boolean file;

  private Setting(Table.Row row, List<String> items, List<String> choices) {
    name = row.text("name");
    label = row.text("label");
    help = row.text("help");
    value = row.text("value");
    this.items = items;
    this.choices = choices;
    file = row.flag("file");
  }

  static List<Setting> listed(Message reply) {
    IntFunction<List<String>> choices = reply.children("choices", row -> row.text("text"));
    IntFunction<List<String>> items = reply.children("items", row -> row.text("text"));
    return reply.rows("settings", row -> new Setting(row, items.apply(row.index()), choices.apply(row.index())));
  }
}
