package org.counterflow;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A log and the settings of a question about it. It never changes: an edit returns another study, which reuses
 * the work that the edit leaves alone.
 *
 * <p>Methods wait for the engine, so keep them off Swing's thread. They throw {@link EngineException} with a
 * message for the user, or {@link java.util.concurrent.CancellationException}.
 */
public final class Study {
  /** What {@link #save} can write. */
  public enum Output {
    /** The explanations of the study's cases, as HTML. */
    REPORT,
    /** The situation table, as CSV. */
    TABLE,
    /** The model file, for {@code --model}. */
    MODEL,
    /** The study file, for {@code --study}. */
    STUDY,
    /** The causal graph, in the format that the extension names: {@code .txt} for Tetrad. */
    GRAPH,
    /** The log as XES, with each explained case as it would have gone under its best explanation. */
    COUNTERFACTUAL_LOG
  }

  private final Connection connection;
  private final Message log;
  private final String settings;
  private final Progress progress;

  Study(Connection connection, Message log, String settings, Progress progress) {
    this.connection = connection;
    this.log = log;
    this.settings = settings;
    this.progress = progress;
  }

  private Message ask(Message request) {
    return connection.ask(request.with("log", log.option("log")).with("settings", settings), log, progress);
  }

  private Study revised(Message request) {
    return new Study(connection, log, ask(request).option("settings"), progress);
  }

  private static Table texts(Collection<String> texts) {
    Table table = new Table();
    texts.forEach(text -> table.addRow().set("text", text));
    return table;
  }

  private static Message about(String verb, Situation situation) {
    return new Message(verb).with("case", situation.caseId).with("situation", situation.number);
  }

  /** Returns the settings as the text of a study file. */
  public String settings() {
    return settings;
  }

  /** Returns this study with a listener that follows, and may cancel, its questions. */
  public Study watchedBy(Progress listener) {
    return new Study(connection, log, settings, listener);
  }

  /** Returns a study of the same log with the settings in a study file's text, and no others. */
  public Study withSettings(String text) {
    return revised(new Message("configure").with("text", text));
  }

  /** Returns a study of the same log with the settings in a study file, and no others. */
  public Study withSettings(Path file) {
    return revised(new Message("configure").with("file", file.toAbsolutePath()));
  }

  /**
   * Changes one setting.
   *
   * @param setting its name in a study file, such as {@code target}, {@code goal} or {@code confidence}
   * @param value its value as text; an empty text restores the default
   */
  public Study with(String setting, String value) {
    return revised(new Message("set").with("setting", setting).with("value", value));
  }

  /** Changes a setting that is a list, such as {@code features}, {@code actionable} or {@code cases}. */
  public Study with(String setting, Collection<String> values) {
    return revised(new Message("set").with("setting", setting).with("values", texts(values)));
  }

  /** Lists every setting, with its meaning and its value. */
  public List<Setting> form() {
    return Setting.listed(ask(new Message("form")));
  }

  /** Returns one of {@link #form}'s settings. */
  public Setting setting(String name) {
    return form().stream().filter(setting -> setting.name.equals(name)).findFirst()
        .orElseThrow(() -> new EngineException("There is no setting '" + name + "'."));
  }

  /** Changes several settings at once, each typed as {@link Setting#help} says. An empty text restores a default. */
  public Study withEntries(Map<String, String> entries) {
    return revised(new Message("enter").with("names", texts(entries.keySet())).with("values", texts(entries.values())));
  }

  /** Overrules the role that was proposed for a feature. */
  public Study withRole(String feature, String role) {
    return revised(new Message("role").with("feature", feature).with("role", role));
  }

  /** Takes a feature off the levers whatever its role, or stops doing so. */
  public Study withFixed(String feature, boolean fixed) {
    return revised(new Message("fix").with("feature", feature).with("fixed", fixed));
  }

  /** Keeps an actionable feature between two values, such as "5" or "2d". An empty text leaves that end open. */
  public Study withRange(String feature, String low, String high) {
    return revised(new Message("range").with("feature", feature).with("low", low).with("high", high));
  }

  /** Requires that one feature directly causes another. */
  public Study addEdge(String cause, String effect) {
    return edited("add", cause, effect);
  }

  /** Rules out the edge between two features. */
  public Study removeEdge(String cause, String effect) {
    return edited("remove", cause, effect);
  }

  /** Points the edge between two features from the cause to the effect. */
  public Study orientEdge(String cause, String effect) {
    return edited("orient", cause, effect);
  }

  private Study edited(String edit, String cause, String effect) {
    return revised(new Message("edge").with("edit", edit).with("cause", cause).with("effect", effect));
  }

  /** Lists every feature that the log offers. It needs no target. */
  public Listing<Feature> inspect() {
    return new Listing<>(ask(new Message("inspect")), Feature::new);
  }

  /** Lists the features that the study uses, without its target. */
  public Listing<Feature> features() {
    return new Listing<>(ask(new Message("features")), Feature::new);
  }

  /** Gives the target's values in bins, and says how many miss the goal. It needs no goal and fits no model. */
  public Listing<Bin> distribution() {
    return new Listing<>(ask(new Message("distribution")), Bin::new);
  }

  /** Lists every feature's role and the reason for it, as {@code counterflow levers} does. */
  public Listing<Assessment> levers() {
    return new Listing<>(ask(new Message("levers")), Assessment::new);
  }

  /** Says what sets the cases that miss the goal apart, as {@code counterflow drivers} does. */
  public Document drivers() {
    return new Document(ask(new Message("drivers")));
  }

  /** Says which changes would save most, from a {@code sample} of at most 500 misses unless that is set. */
  public Document summary() {
    return new Document(ask(new Message("summary")));
  }

  /** Learns on the earlier cases and holds the advice against the later ones, as {@code counterflow check} does. */
  public Document check() {
    return new Document(ask(new Message("check")));
  }

  /** Says what was assumed or left out. */
  public Document notes() {
    return new Document(ask(new Message("notes")));
  }

  /** Ranks features, best first, by the method {@code sfvpr}, {@code sfsrf} or {@code sfsbc}. */
  public List<Recommendation> recommend(String method) {
    return ask(new Message("recommend").with("method", method)).rows("items", Recommendation::new);
  }

  /** Returns the causal graph. The model is fitted on first use. */
  public Graph graph() {
    return new Graph(ask(new Message("graph")));
  }

  /** Returns the model's equations, effects and checks, as {@code counterflow learn} prints them. */
  public String model() {
    return equations().text;
  }

  /** Returns the same in parts. */
  public Document equations() {
    return new Document(ask(new Message("model")));
  }

  /** Says how many situations miss the goal, without listing them. */
  public String tally() {
    return ask(new Message("tally")).option("headline");
  }

  /** Lists the situations that miss the goal or are still running, without explaining them. */
  public Listing<Situation> missed() {
    return new Listing<>(ask(new Message("missed")), Situation::new);
  }

  /** Explains these cases. With none, it explains those of the setting {@code cases}, or else all that miss. */
  public List<Answer> explain(String... caseIds) {
    return Answer.listed(ask(new Message("explain").with("cases", texts(Arrays.asList(caseIds)))));
  }

  /** Explains one situation. */
  public Answer explain(Situation situation) {
    return Answer.listed(ask(about("explain", situation))).get(0);
  }

  /** Says of every case of the log, in its order, how it went and how it could have gone. All misses are explained. */
  public List<Annotation> annotations() {
    return ask(new Message("annotations").with("explained", true)).rows("items", Annotation::new);
  }

  /** Says only how every case went, which is quick: its status is then {@code missed} or {@code running}. */
  public List<Annotation> outcomes() {
    return ask(new Message("annotations").with("explained", false)).rows("items", Annotation::new);
  }

  /** Lists the actionable features, with their values in one situation. */
  public List<Lever> levers(Situation situation) {
    return Lever.listed(ask(about("levers", situation)));
  }

  /** Replays a case with features set to other values, given as text. There is a result for each situation. */
  public List<Outcome> whatIf(String caseId, Map<String, String> changes) {
    return whatIf(new Message("what_if").with("case", caseId), changes);
  }

  /** Replays one situation with features set to other values, given as text. */
  public Outcome whatIf(Situation situation, Map<String, String> changes) {
    return whatIf(about("what_if", situation), changes).get(0);
  }

  private List<Outcome> whatIf(Message request, Map<String, String> changes) {
    Message reply = ask(request.with("features", texts(changes.keySet())).with("values", texts(changes.values())));
    return reply.rows("outcomes", Outcome.reader(reply));
  }

  /** Writes a file, whole or not at all. */
  public void save(Output output, Path file) {
    ask(new Message("save").with("output", output.name().toLowerCase(Locale.ROOT)).with("file", file.toAbsolutePath()));
  }
}
