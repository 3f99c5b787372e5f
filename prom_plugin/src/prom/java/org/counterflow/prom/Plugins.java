package org.counterflow.prom;

import javax.swing.JComponent;
import org.counterflow.views.Analysis;
import org.counterflow.views.AnalysisView;
import org.deckfour.xes.model.XLog;
import org.processmining.contexts.uitopia.UIPluginContext;
import org.processmining.contexts.uitopia.annotations.UITopiaVariant;
import org.processmining.contexts.uitopia.annotations.Visualizer;
import org.processmining.framework.plugin.PluginContext;
import org.processmining.framework.plugin.annotations.Plugin;
import org.processmining.framework.plugin.annotations.PluginLevel;

/**
 * The plugins on a log. They share a class because ProM remembers only the classes in which a run found a plugin
 * that it could use, so a script's run would hide a class that had only the wizard.
 */
public final class Plugins {
  static final String NAME = "Counterflow";
  static final String WIZARD = "Counterflow: Explain Cases";
  static final String SCRIPT = "Counterflow Explain Study";
  static final String RESULT = "Counterflow explanations";
  static final String HELP = "Tells how the cases that missed a goal could have met it.";

  private Plugins() { }

  /** Asks for a study in a wizard. */
  @Plugin(name = WIZARD, parameterLabels = "Log", returnLabels = RESULT, returnTypes = Analysis.class,
      level = PluginLevel.Regular, help = HELP)
  @UITopiaVariant(affiliation = NAME, author = NAME, email = "")
  public static Analysis wizard(UIPluginContext context, XLog log) {
    return Launcher.wizard(context, log, null);
  }

  /** Is {@code counterflow_explain_study(log, settings)} in scripts, where the settings are a study file's text. */
  @Plugin(name = SCRIPT, parameterLabels = {"Log", "Settings"}, returnLabels = RESULT, returnTypes = Analysis.class,
      level = PluginLevel.Regular, help = HELP)
  public static Analysis script(PluginContext context, XLog log, String settings) {
    return Launcher.script(context, log, null, settings);
  }

  /** Shows the result of either. */
  @Plugin(name = RESULT, parameterLabels = RESULT, returnLabels = "View", returnTypes = JComponent.class,
      level = PluginLevel.Regular)
  @Visualizer
  public static JComponent view(PluginContext context, Analysis analysis) {
    return AnalysisView.of(analysis, Results.handovers(context, analysis));
  }

  /** The log with each case's status and explanation. */
  @Plugin(name = "Counterflow Annotated Log", parameterLabels = RESULT, returnLabels = Results.ANNOTATED,
      returnTypes = XLog.class, level = PluginLevel.Regular, help = "The log with each case's status and explanation.")
  @UITopiaVariant(affiliation = NAME, author = NAME, email = "")
  public static XLog annotated(PluginContext context, Analysis analysis) {
    return Results.annotated(analysis, Launcher.watched(context, analysis.study()));
  }

  /** The cases that missed the goal. */
  @Plugin(name = "Counterflow Missed Cases", parameterLabels = RESULT, returnLabels = Results.MISSED,
      returnTypes = XLog.class, level = PluginLevel.Regular, help = "The cases that missed the goal.")
  @UITopiaVariant(affiliation = NAME, author = NAME, email = "")
  public static XLog missed(PluginContext context, Analysis analysis) {
    return Results.missed(analysis, Launcher.watched(context, analysis.study()));
  }

  /** The log as it could have been. */
  @Plugin(name = "Counterflow Counterfactual Log", parameterLabels = RESULT, returnLabels = Results.COUNTERFACTUAL,
      returnTypes = XLog.class, level = PluginLevel.Regular, help = "The log as it could have been.")
  @UITopiaVariant(affiliation = NAME, author = NAME, email = "")
  public static XLog counterfactual(PluginContext context, Analysis analysis) {
    return Results.counterfactual(analysis, Launcher.watched(context, analysis.study()));
  }
}
