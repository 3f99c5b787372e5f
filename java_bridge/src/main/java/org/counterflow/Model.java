package org.counterflow;

import java.util.List;

/** A causal model: its graph, laid out, and its equations and checks as text. */
public final class Model {
  /** A feature and its place in a drawing. */
  public static final class Node {
    /** The feature's name. */
    public final String name;
    /** Its column, from 0; causes are left of their effects. */
    public final double x;
    /** Its row, from 0. */
    public final double y;

    private Node(Table.Row row) {
      name = row.text("name");
      x = row.number("x");
      y = row.number("y");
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

    private Edge(Table.Row row) {
      from = row.text("from");
      to = row.text("to");
      mark = row.text("mark");
      stability = row.number("stability");
    }
  }

  /** The graph's features. */
  public final List<Node> nodes;
  /** The graph's edges. */
  public final List<Edge> edges;
  /** What {@code counterflow learn} prints. */
  public final String text;

  Model(Message reply) {
    nodes = reply.rows("nodes", Node::new);
    edges = reply.rows("edges", Edge::new);
    text = reply.option("text");
  }

  @Override
  public String toString() {
    return text;
  }
}
