package org.counterflow.prom;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.swing.SwingUtilities;
import org.counterflow.Annotation;
import org.counterflow.Study;
import org.counterflow.views.Analysis;
import org.counterflow.views.AnalysisView.Handover;
import org.deckfour.xes.extension.std.XConceptExtension;
import org.deckfour.xes.factory.XFactory;
import org.deckfour.xes.factory.XFactoryNaiveImpl;
import org.deckfour.xes.in.XesXmlParser;
import org.deckfour.xes.model.XAttribute;
import org.deckfour.xes.model.XAttributeMap;
import org.deckfour.xes.model.XLog;
import org.deckfour.xes.model.XTrace;
import org.processmining.contexts.uitopia.UIPluginContext;
import org.processmining.contexts.uitopia.hub.ProMResourceManager;
import org.processmining.framework.plugin.PluginContext;
import org.processmining.framework.providedobjects.ProvidedObjectID;

/** The logs that an analysis hands on to other plugins. The user's own log is never changed. */
final class Results {
  static final String ANNOTATED = "Annotated log";
  static final String MISSED = "Missed cases";
  static final String COUNTERFACTUAL = "Counterfactual log";
  private static final XFactory FACTORY = new XFactoryNaiveImpl();

  private Results() { }

  static XLog annotated(Analysis analysis, Study study) {
    return copy((XLog) analysis.source(), ANNOTATED, study.annotations(), any -> true, true);
  }

  static XLog missed(Analysis analysis, Study study) {
    return copy((XLog) analysis.source(), MISSED, study.outcomes(), each -> each.missed, false);
  }

  private static XLog copy(
      XLog log, String title, List<Annotation> cases, Predicate<Annotation> wanted, boolean marked) {
    XLog copy = FACTORY.createLog((XAttributeMap) log.getAttributes().clone());
    copy.getExtensions().addAll(log.getExtensions());
    copy.getClassifiers().addAll(log.getClassifiers());
    copy.getGlobalTraceAttributes().addAll(log.getGlobalTraceAttributes());
    copy.getGlobalEventAttributes().addAll(log.getGlobalEventAttributes());
    cases.stream().filter(wanted).forEach(each -> {
      XTrace trace = (XTrace) log.get(each.index).clone();
      if (marked) {
        mark(trace.getAttributes(), each);
      }
      copy.add(trace);
    });
    return named(copy, title, log);
  }

  private static void mark(XAttributeMap attributes, Annotation annotation) {
    attributes.keySet().removeIf(key -> key.startsWith("counterflow:")); // Those of an earlier question.
    put(attributes, FACTORY.createAttributeBoolean("counterflow:missed", annotation.missed, null));
    put(attributes, FACTORY.createAttributeLiteral("counterflow:status", annotation.status, null));
    if (!annotation.explanation.isEmpty()) {
      put(attributes, FACTORY.createAttributeLiteral("counterflow:explanation", annotation.explanation, null));
    }
    if (!Double.isNaN(annotation.chance)) {
      put(attributes, FACTORY.createAttributeContinuous("counterflow:chance", annotation.chance, null));
    }
  }

  private static void put(XAttributeMap attributes, XAttribute attribute) {
    attributes.put(attribute.getKey(), attribute);
  }

  static XLog counterfactual(Analysis analysis, Study study) {
    try {
      Path file = Files.createTempFile("counterflow", ".xes");
      try {
        study.save(Study.Output.COUNTERFACTUAL_LOG, file);
        return named(parsed(file), COUNTERFACTUAL, (XLog) analysis.source());
      } finally {
        Files.deleteIfExists(file);
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @SuppressWarnings("checkstyle:IllegalCatch") // OpenXES declares Exception.
  private static XLog parsed(Path file) throws IOException {
    try {
      return new XesXmlParser(FACTORY).parse(file.toFile()).get(0);
    } catch (Exception error) {
      throw new IOException(error);
    }
  }

  private static XLog named(XLog log, String title, XLog source) {
    String name = XConceptExtension.instance().extractName(source);
    XConceptExtension.instance().assignName(log, name == null ? title : title + " of " + name);
    return log;
  }

  /** The view's menu. */
  static List<Handover> handovers(PluginContext context, Analysis analysis) {
    return Arrays.asList(
        handover(context, ANNOTATED, study -> annotated(analysis, study)),
        handover(context, MISSED, study -> missed(analysis, study)),
        handover(context, COUNTERFACTUAL, study -> counterfactual(analysis, study)));
  }

  private static Handover handover(PluginContext context, String title, Function<Study, XLog> make) {
    return new Handover(title, study -> {
      XLog log = make.apply(study);
      String name = XConceptExtension.instance().extractName(log);
      ProvidedObjectID id = context.getProvidedObjectManager().createProvidedObject(name, log, XLog.class, context);
      if (context instanceof UIPluginContext) {
        ProMResourceManager workspace = ((UIPluginContext) context).getGlobalContext().getResourceManager();
        SwingUtilities.invokeLater(() -> {
          workspace.getResourceForInstance(log).setFavorite(true);
          workspace.providedObjectObjectChanged(id); // Or the list of favourites stays as it was.
        });
      }
      return "The workspace now has '" + name + "', with " + String.format(Locale.ROOT, "%,d cases.", log.size());
    });
  }
}
