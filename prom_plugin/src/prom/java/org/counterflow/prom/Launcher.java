package org.counterflow.prom;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.prefs.Preferences;
import org.counterflow.Engine;
import org.counterflow.EngineException;
import org.counterflow.Progress;
import org.counterflow.Study;
import org.counterflow.setup.Pythons;
import org.counterflow.views.Analysis;
import org.counterflow.views.Setup;
import org.counterflow.views.Wizard;
import org.deckfour.uitopia.api.event.TaskListener.InteractionResult;
import org.deckfour.xes.model.XLog;
import org.processmining.contexts.uitopia.UIPluginContext;
import org.processmining.contexts.uitopia.hub.ProMResourceManager;
import org.processmining.framework.plugin.PluginContext;

/** Runs the wizard or a script's study in ProM, with or without the file of a Petri net. */
final class Launcher {
  private Launcher() { }

  static Analysis wizard(UIPluginContext context, XLog log, Path net) {
    Wizard.Dialog dialog = (title, first, last, page) -> move(context.showWizard(title, first, last, page));
    try {
      Engine engine = Engines.get(environment -> {
        if (!Setup.run(environment, Pythons.usualFolders(), dialog)) {
          throw new CancellationException();
        }
      });
      Optional<Study> study = Wizard.run(withNet(load(engine, context, log), net), dialog);
      return new Analysis(study.orElseThrow(CancellationException::new), log, net, Collections.emptyList());
    } catch (CancellationException cancelled) {
      context.getFutureResult(0).cancel(true);
      return null;
    }
  }

  static Analysis script(PluginContext context, XLog log, Path net, String settings) {
    Engine engine = Engines.get(environment -> {
      throw new EngineException("Counterflow's engine is not set up. Start '" + Plugins.WIZARD
          + "' once in ProM's window, or name a Python that has Counterflow in COUNTERFLOW_PYTHON.");
    });
    Study study = withNet(load(engine, context, log).withSettings(settings), net);
    return new Analysis(study, log, net, study.explain());
  }

  private static Study withNet(Study study, Path net) {
    return net == null ? study : study.with("net", net.toString());
  }

  private static Wizard.Move move(InteractionResult button) {
    if (button == InteractionResult.CANCEL) {
      return Wizard.Move.CANCEL;
    }
    return button == InteractionResult.PREV ? Wizard.Move.BACK : Wizard.Move.FORWARD;
  }

  private static Study load(Engine engine, PluginContext context, XLog log) {
    String folder = context instanceof UIPluginContext
        ? Preferences.userNodeForPackage(ProMResourceManager.class).get("last import file location", "") : "";
    return watched(context, engine.load(XLogs.flatten(log).importedFrom(Paths.get(folder))));
  }

  /** The study, reporting to ProM's progress dialog. */
  static Study watched(PluginContext context, Study study) {
    return study.watchedBy(new Progress() {
      private String logged = "";

      /** Only stages are told: once its bar has bounds or is full, ProM takes the task's Cancel button away. */
      @Override
      public void report(String stage, long done, long total) {
        if (!stage.equals(logged)) {
          context.log("Counterflow: " + stage);
          logged = stage;
        }
      }

      @Override
      public boolean cancelled() {
        return context.getProgress().isCancelled();
      }
    });
  }
}
