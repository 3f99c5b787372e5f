package org.counterflow.prom;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.counterflow.Engine;
import org.counterflow.Progress;
import org.counterflow.Study;
import org.counterflow.views.Analysis;
import org.counterflow.views.Wizard;
import org.deckfour.uitopia.api.event.TaskListener.InteractionResult;
import org.deckfour.xes.model.XLog;
import org.processmining.contexts.uitopia.UIPluginContext;
import org.processmining.framework.plugin.PluginContext;

/** Runs the wizard or a script's study in ProM, with or without the file of a Petri net. */
final class Launcher {
  private static final Map<String, Engine> ENGINES = new HashMap<>();

  private Launcher() { }

  static Analysis wizard(UIPluginContext context, XLog log, Path net) {
    try {
      Optional<Study> study = Wizard.run(withNet(load(context, log), net),
          (title, first, last, page) -> move(context.showWizard(title, first, last, page)));
      return new Analysis(study.orElseThrow(CancellationException::new), net, Collections.emptyList());
    } catch (CancellationException cancelled) {
      context.getFutureResult(0).cancel(true);
      return null;
    }
  }

  static Analysis script(PluginContext context, XLog log, Path net, String settings) {
    Study study = withNet(load(context, log).withSettings(settings), net);
    return new Analysis(study, net, study.explain());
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

  private static Study load(PluginContext context, XLog log) {
    return engine().load(XLogs.flatten(log)).watchedBy(new Progress() {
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

  /** The record is read for each run, so that repairing it needs no restart. */
  private static synchronized Engine engine() {
    try {
      Path jar = Paths.get(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      String python = new String(Files.readAllBytes(jar.resolveSibling("python.txt")), StandardCharsets.UTF_8);
      return ENGINES.computeIfAbsent(python.trim(), Engine::start);
    } catch (IOException | URISyntaxException error) {
      throw new IllegalStateException(
          "Counterflow cannot read which Python to start (" + error + "). Run `counterflow prom install` again.");
    }
  }
}
