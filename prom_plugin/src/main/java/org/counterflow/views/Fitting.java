package org.counterflow.views;

import java.awt.FontMetrics;
import java.util.ArrayList;
import java.util.List;

/** Fits text into a width. */
final class Fitting {
  private Fitting() { }

  /** The text, or as much of it as fits, with an ellipsis. */
  static String clipped(String text, FontMetrics font, int width) {
    return text.isEmpty() ? text : wrapped(text, font, width, 1).get(0);
  }

  /** Broken at a space, an @ or a bracket where there is one, and cut short after the last line. */
  static List<String> wrapped(String text, FontMetrics font, int width, int mostLines) {
    List<String> lines = new ArrayList<>();
    for (String rest = text; !rest.isEmpty();) {
      int end = font.stringWidth(rest) <= width ? rest.length() : 1;
      while (end < rest.length() && font.stringWidth(rest.substring(0, end + 1)) <= width) {
        end++;
      }
      if (end < rest.length() && lines.size() == mostLines - 1) {
        lines.add(rest.substring(0, end - 1) + "\u2026");
        break;
      }
      int gap = Math.max(rest.lastIndexOf(' ', end), rest.lastIndexOf('@', end));
      gap = gap > end / 3 ? gap : rest.lastIndexOf('(', end);
      end = end < rest.length() && gap > end / 3 ? gap : end;
      lines.add(rest.substring(0, end));
      rest = rest.substring(end).trim();
    }
    return lines;
  }
}
