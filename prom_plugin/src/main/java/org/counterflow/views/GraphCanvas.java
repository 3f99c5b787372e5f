package org.counterflow.views;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Shape;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.geom.CubicCurve2D;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.swing.JPanel;
import org.counterflow.Model;

/** Draws the causal graph where the engine placed it. A click picks an edge, or a cause and then an effect. */
@SuppressWarnings("serial")
final class GraphCanvas extends JPanel {
  private static final int BOX_WIDTH = 190;
  private static final int BOX_HEIGHT = 38;
  private static final int COLUMN = BOX_WIDTH + 60;
  private static final int ROW = BOX_HEIGHT + 18;
  private static final int MARGIN = 16;
  private static final int TIP = 8;

  private final Map<String, Rectangle> boxes = new LinkedHashMap<>();
  private final Map<Model.Edge, CubicCurve2D> curves = new LinkedHashMap<>();
  private String cause;
  private String effect;

  GraphCanvas(BiConsumer<String, String> picked) {
    setBackground(Color.WHITE);
    addMouseListener(new MouseAdapter() {
      @Override
      public void mousePressed(MouseEvent event) {
        pick(event.getPoint(), picked);
      }
    });
  }

  void show(Model model) {
    boxes.clear();
    curves.clear();
    Rectangle all = new Rectangle();
    for (Model.Node node : model.nodes) {
      Rectangle box =
          new Rectangle(MARGIN + (int) (node.x * COLUMN), MARGIN + (int) (node.y * ROW), BOX_WIDTH, BOX_HEIGHT);
      boxes.put(node.name, box);
      all.add(box);
    }
    model.edges.forEach(edge -> curves.put(edge, curve(boxes.get(edge.from), boxes.get(edge.to))));
    setPreferredSize(new Dimension(all.width + COLUMN - BOX_WIDTH, all.height + MARGIN));
    revalidate();
    repaint();
  }

  void highlight(String from, String to) {
    cause = from;
    effect = to;
    repaint();
  }

  private static CubicCurve2D curve(Rectangle from, Rectangle to) {
    double start = from.getMaxX();
    double end = to.x > from.x ? to.x : to.getMaxX();
    double reach = (COLUMN - BOX_WIDTH) * 0.8;
    return new CubicCurve2D.Double(start, from.getCenterY(), start + reach, from.getCenterY(),
        end + (to.x > from.x ? -reach : reach), to.getCenterY(), end, to.getCenterY());
  }

  private void pick(Point point, BiConsumer<String, String> picked) {
    for (Map.Entry<String, Rectangle> box : boxes.entrySet()) {
      if (box.getValue().contains(point)) {
        boolean second = cause != null && effect == null && !cause.equals(box.getKey());
        picked.accept(second ? cause : box.getKey(), second ? box.getKey() : null);
        return;
      }
    }
    BasicStroke reach = new BasicStroke(TIP);
    Model.Edge hit = curves.keySet().stream()
        .filter(edge -> reach.createStrokedShape(curves.get(edge)).contains(point)).findFirst().orElse(null);
    picked.accept(hit == null ? null : hit.from, hit == null ? null : hit.to);
  }

  private boolean chosen(String name) {
    return name.equals(cause) || name.equals(effect);
  }

  @Override
  protected void paintComponent(Graphics graphics) {
    super.paintComponent(graphics);
    Graphics2D pen = Widgets.smooth(graphics);
    pen.setFont(Widgets.FONT.deriveFont(12f));
    curves.forEach((edge, curve) -> paintEdge(pen, edge, curve));
    pen.setStroke(new BasicStroke(1));
    boxes.forEach((name, box) -> paintNode(pen, name, box));
    pen.dispose();
  }

  private void paintEdge(Graphics2D pen, Model.Edge edge, CubicCurve2D curve) {
    boolean lit = effect == null ? chosen(edge.from) || chosen(edge.to) : chosen(edge.from) && chosen(edge.to);
    pen.setColor(lit ? Widgets.ACCENT : cause == null ? Widgets.MUTED : Widgets.LINE);
    pen.setStroke(new BasicStroke((float) (0.5 + 1.2 * edge.stability) + (lit ? 1 : 0)));
    pen.draw(curve);
    paintEnd(pen, edge.mark.charAt(0), curve.getX1(), curve.getY1(), curve.getCtrlX1());
    paintEnd(pen, edge.mark.charAt(2), curve.getX2(), curve.getY2(), curve.getCtrlX2());
  }

  /** One end of Tetrad's mark, on the side of the box that `outside` is on. */
  private static void paintEnd(Graphics2D pen, char mark, double x, double y, double outside) {
    double back = x + Math.signum(outside - x) * TIP;
    if (mark == 'o') {
      Shape ring = new Ellipse2D.Double(Math.min(x, back), y - TIP / 2.0, TIP, TIP);
      pen.draw(ring);
    } else if (mark != '-') {
      Path2D head = new Path2D.Double();
      head.moveTo(x, y);
      head.lineTo(back, y - TIP / 2.0);
      head.lineTo(back, y + TIP / 2.0);
      pen.fill(head);
    }
  }

  private void paintNode(Graphics2D pen, String name, Rectangle box) {
    pen.setColor(chosen(name) ? Widgets.ACCENT : Widgets.PALE);
    pen.fillRoundRect(box.x, box.y, box.width, box.height, TIP, TIP);
    pen.setColor(chosen(name) ? Color.WHITE : Widgets.INK);
    FontMetrics font = pen.getFontMetrics();
    List<String> lines = wrapped(name, font);
    int y = box.y + (box.height - lines.size() * font.getHeight()) / 2 + font.getAscent();
    for (String line : lines) {
      pen.drawString(line, box.x + (box.width - font.stringWidth(line)) / 2, y);
      y += font.getHeight();
    }
  }

  /** At most two lines, broken at a space where there is one. */
  private static List<String> wrapped(String name, FontMetrics font) {
    List<String> lines = new ArrayList<>();
    int end = fitting(name, font);
    int space = end < name.length() ? name.lastIndexOf(' ', end) : -1;
    lines.add(name.substring(0, space > end / 2 ? space : end));
    String rest = name.substring(lines.get(0).length()).trim();
    int shown = fitting(rest, font);
    if (!rest.isEmpty()) {
      lines.add(shown < rest.length() ? rest.substring(0, shown - 1) + "\u2026" : rest);
    }
    return lines;
  }

  private static int fitting(String text, FontMetrics font) {
    int length = 0;
    while (length < text.length() && font.stringWidth(text.substring(0, length + 1)) <= BOX_WIDTH - 2 * TIP) {
      length++;
    }
    return length;
  }
}
