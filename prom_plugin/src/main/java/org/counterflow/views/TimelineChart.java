package org.counterflow.views;

import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.geom.Line2D;
import java.awt.geom.RoundRectangle2D;
import java.util.HashSet;
import java.util.Set;
import javax.swing.JPanel;
import org.counterflow.Timeline;

/** A row per activity, with the real steps in red above the counterfactual ones in blue. */
@SuppressWarnings("serial")
final class TimelineChart extends JPanel {
  private static final int ROW = 20;
  private static final int MARK = 7;
  private static final int RIGHT = 40;

  private transient Timeline timeline;

  TimelineChart() {
    setBackground(Color.WHITE);
  }

  void show(Timeline shown) {
    timeline = shown;
    int rows = shown == null ? 0 : shown.steps.stream().mapToInt(step -> step.row + 1).max().orElse(0);
    setPreferredSize(new Dimension(0, (rows + 1) * ROW + Widgets.GAP));
    revalidate();
    repaint();
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    super.paintComponent(graphics);
    if (timeline == null) {
      return;
    }
    Graphics2D pen = Widgets.smooth(graphics);
    FontMetrics font = pen.getFontMetrics();
    int names = Math.min(
        getWidth() / 3, timeline.steps.stream().mapToInt(step -> font.stringWidth(step.activity)).max().orElse(0));
    int left = names + 3 * Widgets.GAP;
    int width = getWidth() - left - RIGHT;
    for (Timeline.Tick tick : timeline.ticks) {
      double x = left + tick.at * width;
      pen.setColor(Widgets.LINE);
      pen.draw(new Line2D.Double(x, ROW, x, getHeight()));
      pen.setColor(Widgets.MUTED);
      pen.drawString(tick.label, (int) x - font.stringWidth(tick.label) / 2, font.getAscent());
    }
    Set<Integer> named = new HashSet<>();
    for (Timeline.Step step : timeline.steps) {
      int top = (step.row + 1) * ROW;
      if (named.add(step.row)) {
        pen.setColor(Widgets.PALE);
        pen.drawLine(Widgets.GAP, top + ROW, left + width, top + ROW);
        pen.setColor(Widgets.INK);
        pen.drawString(Fitting.clipped(step.activity, font, names), Widgets.GAP, top + font.getAscent() + 2);
      }
      pen.setColor(step.counterfactual ? Widgets.ACCENT : Widgets.BAD);
      pen.fill(new RoundRectangle2D.Double(left + step.from * width - MARK / 2.0,
          top + 3 + (step.counterfactual ? MARK + 1 : 0), (step.to - step.from) * width + MARK, MARK, MARK, MARK));
    }
    pen.dispose();
  }
}
