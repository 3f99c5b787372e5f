package org.counterflow.prom;

import java.io.IOException;
import java.nio.file.Path;
import org.counterflow.views.Analysis;
import org.deckfour.xes.model.XLog;
import org.processmining.contexts.uitopia.UIPluginContext;
import org.processmining.contexts.uitopia.annotations.UITopiaVariant;
import org.processmining.framework.plugin.PluginContext;
import org.processmining.framework.plugin.annotations.Plugin;
import org.processmining.framework.plugin.annotations.PluginLevel;
import org.processmining.models.graphbased.directed.petrinet.Petrinet;
import org.processmining.plugins.pnml.base.Pnml;
import org.processmining.plugins.pnml.exporting.PnmlExportNet;

/** As {@link Plugins}, with a Petri net for conformance features. Built where ProM has the package PetriNets. */
public final class NetPlugins {
  private NetPlugins() { }

  /** Asks for a study in a wizard. */
  @Plugin(name = Plugins.WIZARD + " with a Petri Net", parameterLabels = {"Log", "Petri net"},
      returnLabels = Plugins.RESULT, returnTypes = Analysis.class, level = PluginLevel.Regular, help = Plugins.HELP)
  @UITopiaVariant(affiliation = Plugins.NAME, author = Plugins.NAME, email = "")
  public static Analysis wizard(UIPluginContext context, XLog log, Petrinet net) throws IOException {
    return Launcher.wizard(context, log, file(context, net));
  }

  /** Is {@code counterflow_explain_study(log, net, settings)} in scripts. */
  @Plugin(name = Plugins.SCRIPT, parameterLabels = {"Log", "Petri net", "Settings"},
      returnLabels = Plugins.RESULT, returnTypes = Analysis.class, level = PluginLevel.Regular, help = Plugins.HELP)
  public static Analysis script(PluginContext context, XLog log, Petrinet net, String settings) throws IOException {
    return Launcher.script(context, log, file(context, net), settings);
  }

  private static Path file(PluginContext context, Petrinet net) throws IOException {
    return Analysis.scratchNet(
        new PnmlExportNet().exportPetriNetToPNMLOrEPNMLString(context, net, Pnml.PnmlType.PNML, true));
  }
}
