package org.counterflow.views;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.event.MouseWheelEvent;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Path2D;
import java.awt.geom.Point2D;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.swing.JPanel;
import javax.swing.JToolTip;
import javax.swing.SwingUtilities;
import org.counterflow.Graph;

/** Draws the causal graph where the engine placed it. A click picks an edge, or a cause and then an effect. */
@SuppressWarnings("serial")
final class GraphCanvas extends JPanel {
  private static final int MOST_LINES = 3;
  private static final int TIP = 8;
  private static final double ZOOM_STEP = 1.25;
  private static final double LARGEST_FIT = 1.25;

  private final Map<String, Rectangle> boxes = new LinkedHashMap<>();
  private final Map<Graph.Edge, Path2D> curves = new LinkedHashMap<>();
  private final Rectangle all = new Rectangle(1, 1);
  /** NaN while the graph is fitted to the window. */
  private double zoom = Double.NaN;
  private String target;
  private String cause;
  private String effect;

  GraphCanvas(BiConsumer<String, String> picked) {
    setBackground(Color.WHITE);
    addMouseListener(new MouseAdapter() {
      @Override
      public void mousePressed(MouseEvent event) {
        pick(inGraph(event), picked);
      }
    });
    addMouseWheelListener(this::wheel);
    setToolTipText("");
  }

  private Point2D inGraph(MouseEvent event) {
    return new Point2D.Double((event.getX() - margin()) / scale(), event.getY() / scale());
  }

  /** The names of a large graph are too small to read while it fits. */
  @Override
  public String getToolTipText(MouseEvent event) {
    return boxes.keySet().stream().filter(name -> boxes.get(name).contains(inGraph(event))).findAny().orElse(null);
  }

  @Override
  public JToolTip createToolTip() {
    return Widgets.plain(super.createToolTip());
  }

  void show(Graph graph) {
    boxes.clear();
    curves.clear();
    all.setBounds(0, 0, 1, 1);
    target = graph.nodes.stream().filter(node -> node.target).map(node -> node.name).findAny().orElse(null);
    graph.nodes.forEach(node -> boxes.put(node.name, node.box.getBounds()));
    graph.edges.forEach(edge -> curves.put(edge, curve(edge.route)));
    boxes.values().forEach(all::add);
    curves.values().forEach(curve -> all.add(curve.getBounds()));
    all.setSize(all.width + TIP, all.height + TIP);
    rescale(zoom);
  }

  void fit() {
    rescale(Double.NaN);
  }

  /** What is in the middle of the window stays there. */
  void zoom(int steps) {
    Rectangle seen = getVisibleRect();
    double x = (seen.getCenterX() - margin()) / scale();
    double y = seen.getCenterY() / scale();
    rescale(Math.max(0.1, Math.min(4, scale() * Math.pow(ZOOM_STEP, steps))));
    getParent().getParent().validate();
    seen.setLocation((int) (margin() + x * zoom - seen.width / 2), (int) (y * zoom - seen.height / 2));
    scrollRectToVisible(seen);
  }

  private void wheel(MouseWheelEvent event) {
    if (event.isControlDown()) {
      zoom(-event.getWheelRotation());
    } else {
      getParent().dispatchEvent(SwingUtilities.convertMouseEvent(this, event, getParent()));
    }
  }

  private void rescale(double factor) {
    zoom = factor;
    boolean fitted = Double.isNaN(zoom);
    setPreferredSize(fitted ? new Dimension() : new Dimension((int) (all.width * zoom), (int) (all.height * zoom)));
    revalidate();
    repaint();
  }

  private double scale() {
    double fitting = Math.min(getWidth() / all.getWidth(), getHeight() / all.getHeight());
    return Double.isNaN(zoom) ? Math.min(LARGEST_FIT, fitting) : zoom;
  }

  private double margin() {
    return Math.max(0, (getWidth() - all.width * scale()) / 2);
  }

  void highlight(String from, String to) {
    cause = from;
    effect = to;
    repaint();
  }

  /** It is upright at every point of the route. */
  private static Path2D curve(List<Point2D> route) {
    Path2D curve = new Path2D.Double();
    curve.moveTo(route.get(0).getX(), route.get(0).getY());
    for (Point2D next : route.subList(1, route.size())) {
      Point2D last = curve.getCurrentPoint();
      double middle = (last.getY() + next.getY()) / 2;
      curve.curveTo(last.getX(), middle, next.getX(), middle, next.getX(), next.getY());
    }
    return curve;
  }

  private void pick(Point2D point, BiConsumer<String, String> picked) {
    for (Map.Entry<String, Rectangle> box : boxes.entrySet()) {
      if (box.getValue().contains(point)) {
        boolean second = cause != null && effect == null && !cause.equals(box.getKey());
        picked.accept(second ? cause : box.getKey(), second ? box.getKey() : null);
        return;
      }
    }
    BasicStroke reach = new BasicStroke(TIP);
    Graph.Edge hit = curves.keySet().stream()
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
    pen.translate(margin(), 0);
    pen.scale(scale(), scale());
    pen.setRenderingHint(RenderingHints.KEY_FRACTIONALMETRICS, RenderingHints.VALUE_FRACTIONALMETRICS_ON);
    pen.setFont(Widgets.FONT.deriveFont(12f));
    // Edges share lanes, so the lit ones go on top.
    curves.keySet().stream().sorted(Comparator.comparing(this::lit)).forEach(edge -> paintEdge(pen, edge));
    pen.setStroke(new BasicStroke(1));
    boxes.forEach((name, box) -> paintNode(pen, name, box));
    pen.dispose();
  }

  private boolean lit(Graph.Edge edge) {
    return effect == null ? chosen(edge.from) || chosen(edge.to) : chosen(edge.from) && chosen(edge.to);
  }

  private void paintEdge(Graphics2D pen, Graph.Edge edge) {
    boolean lit = lit(edge);
    pen.setColor(lit ? Widgets.ACCENT : cause == null ? Widgets.MUTED : Widgets.LINE);
    pen.setStroke(new BasicStroke((float) (0.5 + 1.2 * edge.stability) + (lit ? 1 : 0)));
    pen.draw(curves.get(edge));
    int last = edge.route.size() - 1;
    paintEnd(pen, edge.mark.charAt(0), edge.route.get(0), edge.route.get(1));
    paintEnd(pen, edge.mark.charAt(2), edge.route.get(last), edge.route.get(last - 1));
  }

  /** One end of Tetrad's mark. */
  private static void paintEnd(Graphics2D pen, char mark, Point2D end, Point2D before) {
    double back = end.getY() + Math.signum(before.getY() - end.getY()) * TIP;
    if (mark == 'o') {
      pen.draw(new Ellipse2D.Double(end.getX() - TIP / 2.0, Math.min(end.getY(), back), TIP, TIP));
    } else if (mark != '-') {
      Path2D head = new Path2D.Double();
      head.moveTo(end.getX(), end.getY());
      head.lineTo(end.getX() - TIP / 2.0, back);
      head.lineTo(end.getX() + TIP / 2.0, back);
      pen.fill(head);
    }
  }

  private void paintNode(Graphics2D pen, String name, Rectangle box) {
    pen.setColor(chosen(name) ? Widgets.ACCENT : name.equals(target) ? Widgets.BAD : Widgets.PALE);
    pen.fillRoundRect(box.x, box.y, box.width, box.height, TIP, TIP);
    pen.setColor(chosen(name) || name.equals(target) ? Color.WHITE : Widgets.INK);
    FontMetrics font = pen.getFontMetrics();
    List<String> lines = Fitting.wrapped(name, font, box.width - TIP, MOST_LINES);
    int y = box.y + (box.height - lines.size() * font.getHeight()) / 2 + font.getAscent();
    for (String line : lines) {
      pen.drawString(line, box.x + (box.width - font.stringWidth(line)) / 2, y);
      y += font.getHeight();
    }
  }
}
