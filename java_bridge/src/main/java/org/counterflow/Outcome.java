package org.counterflow;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;

/** How a situation would have gone with some changes: an explanation, or the result of a what-if. */
public final class Outcome {
  /** The whole of it, for a reader. */
  public final String text;
  /** Each changed feature's new value, as {@link Study#whatIf(String, Map)} takes it. */
  public final Map<String, String> changes;
  /** The target's predicted value, in words. */
  public final String predicted;
  /** That value if it is a number, with durations in seconds; otherwise NaN. */
  public final double value;
  /** The lower end of the value's central 90% interval. */
  public final double low;
  /** Its upper end. */
  public final double high;
  /** The chance of meeting the goal; NaN without a goal. */
  public final double probability;
  /** That chance, in words. */
  public final String chance;
  /** Whether the log holds cases like the changed one. */
  public final boolean supported;
  /** The changes, in a few words. */
  public final String caption;
  /** What similar real cases say of the changes, in words; empty if they were not asked. */
  public final String evidence;
  /** The ids of some similar cases that had the changes. */
  public final List<String> examples;
  /** The real steps and, for a time target, the counterfactual ones. */
  public final Timeline timeline;

  private Outcome(Table.Row row, List<Table.Row> changed, List<String> examples, Timeline timeline) {
    Map<String, String> values = new LinkedHashMap<>();
    changed.forEach(change -> values.put(change.text("name"), change.text("to")));
    text = row.text("text");
    changes = Collections.unmodifiableMap(values);
    predicted = row.text("predicted");
    value = row.number("value");
    low = row.number("low");
    high = row.number("high");
    probability = row.number("probability");
    chance = row.text("chance");
    supported = row.flag("supported");
    caption = row.text("caption");
    evidence = row.text("evidence");
    this.examples = examples;
    this.timeline = timeline;
  }

  static Function<Table.Row, Outcome> reader(Message reply) {
    IntFunction<List<Table.Row>> changes = reply.children("changes", Function.identity());
    IntFunction<List<String>> examples = reply.children("examples", row -> row.text("text"));
    IntFunction<Timeline> timelines = Timeline.reader(reply);
    return row ->
        new Outcome(row, changes.apply(row.index()), examples.apply(row.index()), timelines.apply(row.index()));
  }

  @Override
  public String toString() {
    return text;
  }
}
