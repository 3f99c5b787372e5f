package org.counterflow.views;

import java.awt.Color;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.util.Collections;
import java.util.List;
import javax.swing.JPanel;
import org.counterflow.Bin;

/** A bar per row, with the situations that miss the goal in red. */
@SuppressWarnings("serial")
final class Histogram extends JPanel {
  private static final int TALLEST_ROW = 26;
  private static final int COUNT_WIDTH = 60;

  private transient List<Bin> bins = Collections.emptyList();

  Histogram() {
    setBackground(Color.WHITE);
  }

  void show(List<Bin> shown) {
    bins = shown;
    repaint();
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    super.paintComponent(graphics);
    Graphics2D pen = Widgets.smooth(graphics);
    FontMetrics font = pen.getFontMetrics();
    int left = Math.min(getWidth() / 2, bins.stream().mapToInt(bin -> font.stringWidth(bin.label)).max().orElse(0));
    int most = bins.stream().mapToInt(bin -> bin.count).max().orElse(1);
    double unit = (getWidth() - left - Widgets.GAP - COUNT_WIDTH) / (double) most;
    int row = Math.min(TALLEST_ROW, getHeight() / Math.max(bins.size(), 1));
    for (int at = 0; at < bins.size(); at++) {
      Bin bin = bins.get(at);
      int length = (int) Math.ceil(bin.count * unit);
      int missed = (int) Math.ceil(bin.missed * unit);
      int baseline = at * row + (row + font.getAscent()) / 2 - 2;
      pen.setColor(Widgets.ACCENT);
      pen.fillRect(left + Widgets.GAP, at * row + 2, length - missed, row - 4);
      pen.setColor(Widgets.BAD);
      pen.fillRect(left + Widgets.GAP + length - missed, at * row + 2, missed, row - 4);
      pen.setColor(Widgets.INK);
      pen.drawString(Fitting.clipped(bin.label, font, left), 0, baseline);
      pen.drawString(String.valueOf(bin.count), left + 2 * Widgets.GAP + length, baseline);
    }
    pen.dispose();
  }
}
