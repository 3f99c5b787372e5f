package org.counterflow;

import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** What a command prints, as plain text and as parts to lay out. No text in it is markup. */
public final class Document {
  /** What a line is. A table is a header and the rows after it. */
  public enum Kind { HEADING, PARAGRAPH, ASIDE, ITEM, CODE, HEADER, ROW }

  /** A heading, a paragraph, an item of a list, or a row of a table. */
  public static final class Line {
    /** What it is. */
    public final Kind kind;
    /** Its text. An item has its mark before that, and a table's line a cell for each column. */
    public final List<String> cells;
    /** For each cell, whether it holds a number, which aligns right. */
    public final List<Boolean> numeric;

    private Line(Table.Row row, List<String> cells, List<Boolean> numeric) {
      kind = Kind.valueOf(row.text("kind").toUpperCase(Locale.ROOT));
      this.cells = cells;
      this.numeric = numeric;
    }
  }

  /** The whole of it, as the command line prints it. */
  public final String text;
  /** What the command line prints as JSON; empty if there is no such command. */
  public final String json;
  /** Its parts, in order. */
  public final List<Line> lines;

  Document(Message reply) {
    text = reply.option("text");
    json = reply.option("json");
    IntFunction<List<String>> cells = reply.children("cells", row -> row.text("text"));
    IntFunction<List<Boolean>> numeric = reply.children("cells", row -> row.flag("numeric"));
    lines = reply.rows("lines", row -> new Line(row, cells.apply(row.index()), numeric.apply(row.index())));
  }

  @Override
  public String toString() {
    return text;
  }
}
