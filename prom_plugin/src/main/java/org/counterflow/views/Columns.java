package org.counterflow.views;

import java.awt.FontMetrics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.swing.text.TabSet;
import javax.swing.text.TabStop;
import org.counterflow.Document.Kind;
import org.counterflow.Document.Line;

/** A table's columns as tab stops. The widest give way, and wrap their cells, until all fit. */
final class Columns {
  private static final int GUTTER = 18;
  private static final int NARROWEST = 70;

  private final FontMetrics font;
  private final List<Boolean> numeric;
  private final int[] widths;

  /** For the table that these lines begin with. */
  Columns(List<Line> lines, FontMetrics font, int room) {
    this.font = font;
    numeric = lines.get(0).numeric;
    widths = new int[numeric.size()];
    for (int row = 0; row < lines.size() && (row == 0 || lines.get(row).kind == Kind.ROW); row++) {
      List<String> cells = lines.get(row).cells;
      Arrays.setAll(widths, column -> Math.max(widths[column], font.stringWidth(cells.get(column))));
    }
    for (int most = room; most >= NARROWEST && IntStream.of(widths).sum() + GUTTER * widths.length > room; most--) {
      int limit = most;
      Arrays.setAll(widths, column -> Math.min(widths[column], limit));
    }
  }

  TabSet stops() {
    TabStop[] stops = new TabStop[widths.length];
    int left = Widgets.GAP;
    for (int column = 0; column < widths.length; column++) {
      stops[column] = numeric.get(column)
          ? new TabStop(left + widths[column], TabStop.ALIGN_RIGHT, TabStop.LEAD_NONE) : new TabStop(left);
      left += widths[column] + GUTTER;
    }
    return new TabSet(stops);
  }

  /** The lines of text that one row takes. */
  List<String> lines(Line row) {
    List<String> lines = new ArrayList<>();
    List<List<String>> cells = IntStream.range(0, widths.length)
        .mapToObj(column -> Fitting.wrapped(row.cells.get(column), font, widths[column], Integer.MAX_VALUE))
        .collect(Collectors.toList());
    for (int left = cells.stream().mapToInt(List::size).max().orElse(0); left > 0; left--) {
      int at = lines.size();
      lines.add(cells.stream().map(cell -> "\t" + (at < cell.size() ? cell.get(at) : "")).reduce("", String::concat));
    }
    return lines;
  }
}
