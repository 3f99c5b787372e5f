package org.counterflow.views;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import org.counterflow.Feature;
import org.counterflow.Listing;
import org.counterflow.Study;

/** The actionable features and their ranges. */
final class LeversPage implements Page {
  /** What the user entered for one feature, kept while they go back and forth. */
  private static final class Entry {
    private Feature feature;
    private Boolean ticked;
    private String low = "";
    private String high = "";

    boolean actionable() {
      return ticked == null ? feature.actionable : ticked;
    }
  }

  private final Map<String, Entry> known = new HashMap<>();
  private final JTextArea notes = Widgets.paragraph("", Widgets.MUTED);
  private final Grid<Entry> levers = new Grid<Entry>("levers")
      .tick("Actionable", Entry::actionable, (lever, on) -> lever.ticked = on)
      .text("Feature", 400, lever -> lever.feature.name)
      .text("Kind", 90, lever -> lever.feature.kind)
      .input("Lowest", lever -> lever.low, (lever, text) -> lever.low = text)
      .input("Highest", lever -> lever.high, (lever, text) -> lever.high = text);
  private final JComponent panel = Widgets.stack(
      Widgets.paragraph("Tick what the organisation could have done differently. "
          + "Without a range, such as 2d to 10d, a feature stays within the values in the log.", Widgets.INK),
      levers.searchable(),
      Widgets.scrolling(notes));

  LeversPage() {
    notes.setRows(4);
  }

  @Override
  public String title() {
    return "Actionable features";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    Listing<Feature> features = study.features();
    return () -> {
      notes.setText(String.join("\n", features.notes));
      levers.show(features.items.stream().map(this::lever)
          .sorted(Comparator.comparing(lever -> !lever.actionable())).collect(Collectors.toList()));
    };
  }

  private Entry lever(Feature feature) {
    Entry lever = known.computeIfAbsent(feature.name, name -> new Entry());
    lever.feature = feature;
    return lever;
  }

  @Override
  public UnaryOperator<Study> entered() {
    List<Entry> all = levers.items();
    boolean asProposed = all.stream().allMatch(lever -> lever.actionable() == lever.feature.actionable);
    List<Entry> chosen = all.stream().filter(Entry::actionable).collect(Collectors.toList());
    List<String> names = chosen.stream().map(lever -> lever.feature.name).collect(Collectors.toList());
    if (names.isEmpty()) {
      throw new Wizard.Incomplete("Tick at least one feature: an explanation changes only actionable ones.");
    }
    return study -> {
      Study limited = asProposed ? study : study.with("actionable", names);
      for (Entry lever : chosen) {
        if (!lever.low.isEmpty() || !lever.high.isEmpty()) {
          limited = limited.withRange(lever.feature.name, lever.low, lever.high);
        }
      }
      return limited;
    };
  }
}
