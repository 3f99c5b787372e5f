package org.counterflow.views;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import javax.swing.JPanel;
import org.counterflow.Answer;
import org.counterflow.Outcome;

/** A row per explanation: its predicted value and interval against the goal, or else its chance as a bar. */
@SuppressWarnings("serial")
final class Chart extends JPanel {
  private static final Color GOAL = new Color(0xDCF2E1);
  private static final int ROW = 22;
  private static final int LEFT = 80;
  private static final int RIGHT = 180;

  private Answer answer;
  private Outcome whatIf;

  Chart() {
    setBackground(Color.WHITE);
  }

  void show(Answer shown) {
    answer = shown;
    showWhatIf(null);
  }

  void showWhatIf(Outcome outcome) {
    whatIf = outcome;
    setPreferredSize(new Dimension(LEFT + RIGHT + 60, (outcomes().size() + 2) * ROW + Widgets.GAP));
    revalidate();
    repaint();
  }

  private List<Outcome> outcomes() {
    List<Outcome> outcomes = new ArrayList<>();
    if (answer != null) {
      outcomes.addAll(answer.explanations);
    }
    if (whatIf != null) {
      outcomes.add(whatIf);
    }
    return outcomes;
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    super.paintComponent(graphics);
    List<Outcome> outcomes = outcomes();
    if (answer == null) {
      return;
    }
    Graphics2D pen = Widgets.smooth(graphics);
    boolean numeric = !Double.isNaN(outcomes.isEmpty() ? answer.situation.value : outcomes.get(0).value);
    DoubleUnaryOperator axis = numeric ? valueAxis(outcomes) : axis(0, 1);
    if (numeric) {
      paintGoal(pen, axis, outcomes.size() + 1);
      mark(pen, Widgets.BAD, axis, 0, answer.situation.value, answer.situation.value, answer.situation.value);
    }
    caption(pen, 0, "Observed", answer.situation.observed);
    for (int row = 1; row <= outcomes.size(); row++) {
      Outcome outcome = outcomes.get(row - 1);
      Color colour = outcome == whatIf ? Widgets.INK : Widgets.ACCENT;
      if (numeric) {
        mark(pen, colour, axis, row, outcome.low, outcome.value, outcome.high);
      } else {
        bar(pen, Widgets.PALE, axis, row, 1);
        bar(pen, colour, axis, row, outcome.probability);
      }
      caption(pen, row, outcome == whatIf ? "What if" : row + ".",
          numeric ? outcome.predicted + "  (" + outcome.chance + ")" : outcome.chance);
    }
    pen.setColor(Widgets.MUTED);
    String legend = numeric ? "Green meets the goal; in brackets, the chance of that." : "Chances of meeting the goal.";
    pen.drawString(legend, Widgets.GAP, baseline(outcomes.size() + 1));
    pen.dispose();
  }

  private DoubleUnaryOperator valueAxis(List<Outcome> outcomes) {
    DoubleSummaryStatistics span = DoubleStream.concat(
        DoubleStream.of(answer.situation.value, answer.goalLow, answer.goalHigh),
        outcomes.stream().flatMapToDouble(outcome -> DoubleStream.of(outcome.low, outcome.high)))
        .filter(Double::isFinite).summaryStatistics();
    double margin = span.getMax() > span.getMin() ? (span.getMax() - span.getMin()) / 12 : 1;
    return axis(span.getMin() - margin, span.getMax() + margin);
  }

  private DoubleUnaryOperator axis(double low, double high) {
    return value -> LEFT + (getWidth() - LEFT - RIGHT) * Math.max(0, Math.min(1, (value - low) / (high - low)));
  }

  private void paintGoal(Graphics2D pen, DoubleUnaryOperator axis, int rows) {
    double left = axis.applyAsDouble(answer.goalLow);
    pen.setColor(GOAL);
    pen.fill(new Rectangle2D.Double(left, Widgets.GAP / 2, axis.applyAsDouble(answer.goalHigh) - left, rows * ROW));
  }

  private static void mark(Graphics2D pen, Color colour, DoubleUnaryOperator axis, int row, double... lowValueHigh) {
    double[] x = DoubleStream.of(lowValueHigh).map(axis).toArray();
    int y = baseline(row) - 5;
    pen.setColor(colour);
    pen.setStroke(new BasicStroke(2));
    pen.draw(new Line2D.Double(x[0], y, x[2], y));
    pen.fill(new Ellipse2D.Double(x[1] - 4, y - 4, 8, 8));
  }

  private static void bar(Graphics2D pen, Color colour, DoubleUnaryOperator axis, int row, double share) {
    pen.setColor(colour);
    pen.fill(new Rectangle2D.Double(LEFT, baseline(row) - 11, axis.applyAsDouble(share) - LEFT, 12));
  }

  private void caption(Graphics2D pen, int row, String before, String after) {
    pen.setColor(Widgets.INK);
    pen.drawString(before, Widgets.GAP, baseline(row));
    pen.drawString(after, getWidth() - RIGHT + Widgets.GAP, baseline(row));
  }

  private static int baseline(int row) {
    return (row + 1) * ROW - 2;
  }
}
