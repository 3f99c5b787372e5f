package org.counterflow;

import java.awt.geom.Point2D;
import java.awt.geom.Rectangle2D;
import java.util.List;
import java.util.function.IntFunction;

/** A causal graph, laid out for drawing. */
public final class Graph {
  /** A feature and its place in a drawing. */
  public static final class Node {
    /** The feature's name. */
    public final String name;
    /** Its box, in pixels from the top left; causes are above their effects. */
    public final Rectangle2D box;
    /** Whether it is the study's target. */
    public final boolean target;

    private Node(Table.Row row) {
      name = row.text("name");
      target = row.flag("target");
      box = new Rectangle2D.Double(row.number("x"), row.number("y"), row.number("width"), row.number("height"));
    }
  }

  /** A link between two features. */
  public static final class Edge {
    /** The feature at its tail. */
    public final String from;
    /** The feature at its head. */
    public final String to;
    /** Tetrad's mark: {@code -->} for a direct cause, or {@code ---}, {@code o->}, {@code o-o}, {@code <->}. */
    public final String mark;
    /** The share of resampled fits that hold it. */
    public final double stability;
    /** The points that it passes, from the rim of one box to that of the other. */
    public final List<Point2D> route;

    private Edge(Table.Row row, List<Point2D> route) {
      from = row.text("from");
      to = row.text("to");
      mark = row.text("mark");
      stability = row.number("stability");
      this.route = route;
    }
  }

  /** The graph's features. */
  public final List<Node> nodes;
  /** The graph's edges. */
  public final List<Edge> edges;

  Graph(Message reply) {
    nodes = reply.rows("nodes", Node::new);
    IntFunction<List<Point2D>> routes =
        reply.children("routes", row -> new Point2D.Double(row.number("x"), row.number("y")));
    edges = reply.rows("edges", row -> new Edge(row, routes.apply(row.index())));
  }
}
