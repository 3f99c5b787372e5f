package org.counterflow.views;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import org.counterflow.Feature;
import org.counterflow.Recommendation;
import org.counterflow.Study;

/** The features, with recommendations. */
final class FeaturesPage implements Page {
  private static final String[] METHODS = {"sfvpr", "sfsrf", "sfsbc"};

  private final Tasks tasks;
  private final Set<String> ticked = new HashSet<>();
  private final Map<String, Double> scores = new HashMap<>();
  private final JComboBox<String> method = Widgets.choice(
      Arrays.asList("by information gain (SFVPR)", "by a random forest (SFSRF)", "by correlation (SFSBC)"));
  private final Grid<Feature> offers = new Grid<Feature>("features")
      .tick("Use", offer -> ticked.contains(offer.name), this::tick)
      .text("Feature", 400, offer -> offer.name)
      .text("Kind", 90, offer -> offer.kind)
      .text("Example", 160, offer -> offer.example)
      .amount("Score", 70, this::score);
  private final JComponent panel = Widgets.stack(
      Widgets.paragraph("Tick the features that may bear on the target. With none ticked, Counterflow chooses.",
          Widgets.INK),
      offers.searchable(),
      Widgets.row(Widgets.button("Recommend", this::recommend), method, Widgets.button("Untick all", this::untick)));
  private Study asked;
  /** Those of a study file. */
  private List<String> given;

  FeaturesPage(Tasks tasks) {
    this.tasks = tasks;
  }

  @Override
  public String title() {
    return "Features";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    List<Feature> offered = study.inspect().items;
    List<String> named = study.setting("features").items;
    return () -> {
      asked = study;
      if (!named.equals(given)) {
        given = named;
        ticked.clear();
        ticked.addAll(named);
      }
      scores.clear();
      offers.show(offered);
    };
  }

  private void tick(Feature offer, boolean on) {
    if (on) {
      ticked.add(offer.name);
    } else {
      ticked.remove(offer.name);
    }
  }

  private void untick() {
    ticked.clear();
    offers.show(offers.items());
  }

  private Grid.Amount score(Feature offer) {
    double score = scores.getOrDefault(offer.name, Double.NaN);
    return new Grid.Amount(Double.isNaN(score) ? "" : String.format(Locale.ROOT, "%.3f", score), score);
  }

  private void recommend() {
    String chosen = METHODS[method.getSelectedIndex()];
    tasks.run("Recommending", asked, study -> study.recommend(chosen), this::rank);
  }

  private void rank(List<Recommendation> ranking) {
    ticked.clear();
    scores.clear();
    for (Recommendation entry : ranking) {
      scores.put(entry.feature, entry.score);
      if (entry.recommended) {
        ticked.add(entry.feature);
      }
    }
    List<Feature> sorted = new ArrayList<>(offers.items());
    sorted.sort(Comparator.comparing(this::score).reversed());
    offers.show(sorted);
    tasks.say("Ticked the recommended features: " + ticked.size() + " of " + ranking.size() + ".");
  }

  @Override
  public UnaryOperator<Study> entered() {
    List<String> names = ticked.stream().sorted().collect(Collectors.toList());
    boolean asGiven = ticked.equals(new HashSet<>(given));
    return study -> asGiven ? study : study.with("features", names);
  }
}
