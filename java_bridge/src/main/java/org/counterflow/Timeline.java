package org.counterflow;

import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;

/** A case's real steps, and those that it would have had, laid out on one axis with a row for each activity. */
public final class Timeline {
  /** One instance of an activity. */
  public static final class Step {
    /** Its activity. */
    public final String activity;
    /** When it began. */
    public final Instant start;
    /** When it ended. */
    public final Instant end;
    /** False for a step that really happened. */
    public final boolean counterfactual;
    /** Its activity's row, from 0. */
    public final int row;
    /** Its start on the axis, from 0 to 1. */
    public final double from;
    /** Its end on the axis. */
    public final double to;

    private Step(Table.Row cells) {
      activity = cells.text("activity");
      start = (Instant) cells.get("start");
      end = (Instant) cells.get("end");
      counterfactual = cells.flag("counterfactual");
      row = (int) cells.number("row");
      from = cells.number("from");
      to = cells.number("to");
    }
  }

  /** A mark on the axis. */
  public static final class Tick {
    /** The time since the case began, in words. */
    public final String label;
    /** Its place, from 0 to 1. */
    public final double at;

    private Tick(Table.Row row) {
      label = row.text("label");
      at = row.number("at");
    }
  }

  /** The real steps up to the target, then any counterfactual ones; none unless one situation was asked about. */
  public final List<Step> steps;
  /** The axis. */
  public final List<Tick> ticks;

  private Timeline(List<Step> steps, List<Tick> ticks) {
    this.steps = steps;
    this.ticks = ticks;
  }

  /** By the index of an outcome; -1 gives the real steps alone. */
  static IntFunction<Timeline> reader(Message reply) {
    IntFunction<List<Step>> steps = reply.children("steps", Step::new);
    IntFunction<List<Tick>> ticks = reply.children("ticks", Tick::new);
    return outcome -> new Timeline(steps.apply(outcome), ticks.apply(outcome));
  }
}
