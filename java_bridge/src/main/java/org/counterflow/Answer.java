package org.counterflow;

import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** How one situation could have met the goal. It prints as the command line prints it. */
public final class Answer {
  /** What the search found. */
  public enum Status {
    /** Every explanation meets the goal with the asked confidence. */
    REACHED,
    /** None does; the most promising are listed with their real chance. */
    BEST_EFFORT,
    /** Nothing would have helped, and the text says why. */
    NOT_FOUND,
    /** The situation met the goal. */
    ALREADY_MET
  }

  /** The situation that was explained. */
  public final Situation situation;
  /** What the search found. */
  public final Status status;
  /** The explanations, best first. */
  public final List<Outcome> explanations;
  /** The least value that meets the goal; NaN or infinite where there is none. */
  public final double goalLow;
  /** The greatest such value. */
  public final double goalHigh;
  /** The case's id and all its sentences. */
  public final String text;
  /** The same in parts, if only this situation was asked about. */
  public final Document document;
  /** The case's real steps, if only this situation was asked about. */
  public final Timeline timeline;

  private Answer(Table.Row row, List<Outcome> explanations, Document document, Timeline timeline) {
    situation = new Situation(row);
    status = Status.valueOf(row.text("status").toUpperCase(Locale.ROOT));
    this.explanations = explanations;
    goalLow = row.number("goal_low");
    goalHigh = row.number("goal_high");
    text = row.text("text");
    this.document = document;
    this.timeline = timeline;
  }

  static List<Answer> listed(Message reply) {
    IntFunction<List<Outcome>> explanations = reply.children("outcomes", Outcome.reader(reply));
    Document document = new Document(reply);
    Timeline real = Timeline.reader(reply).apply(-1);
    return reply.rows("answers", row -> new Answer(row, explanations.apply(row.index()), document, real));
  }

  @Override
  public String toString() {
    return text;
  }
}
