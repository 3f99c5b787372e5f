package org.counterflow.prom;

import java.time.Instant;
import org.counterflow.EventLog;
import org.deckfour.xes.model.XAttributable;
import org.deckfour.xes.model.XAttribute;
import org.deckfour.xes.model.XAttributeBoolean;
import org.deckfour.xes.model.XAttributeCollection;
import org.deckfour.xes.model.XAttributeContinuous;
import org.deckfour.xes.model.XAttributeDiscrete;
import org.deckfour.xes.model.XAttributeTimestamp;
import org.deckfour.xes.model.XEvent;
import org.deckfour.xes.model.XLog;
import org.deckfour.xes.model.XTrace;

/** Flattens OpenXES's logs. It needs OpenXES, but no other part of ProM. */
public final class XLogs {
  private XLogs() { }

  /** Returns the log as columns. OpenXES keeps no time zones, so clock times are in this JVM's. */
  public static EventLog flatten(XLog log) {
    XAttribute name = log.getAttributes().get("concept:name");
    EventLog flat = new EventLog(name == null ? "the log" : name.toString());
    log.getClassifiers().forEach(each -> flat.addClassifier(each.name(), each.getDefiningAttributeKeys()));
    for (XTrace trace : log) {
      copy(trace, flat.addCase(null));
      for (XEvent event : trace) {
        copy(event, flat.addEvent(null, null));
      }
    }
    return flat;
  }

  private static void copy(XAttributable owner, EventLog flat) {
    for (XAttribute attribute : owner.getAttributes().values()) {
      flat.set(attribute.getKey(), value(attribute));
    }
  }

  private static Object value(XAttribute attribute) {
    if (attribute instanceof XAttributeTimestamp) {
      return Instant.ofEpochMilli(((XAttributeTimestamp) attribute).getValueMillis());
    }
    if (attribute instanceof XAttributeDiscrete) {
      return ((XAttributeDiscrete) attribute).getValue();
    }
    if (attribute instanceof XAttributeContinuous) {
      return ((XAttributeContinuous) attribute).getValue();
    }
    if (attribute instanceof XAttributeBoolean) {
      return ((XAttributeBoolean) attribute).getValue();
    }
    return attribute instanceof XAttributeCollection ? null : attribute.toString();
  }
}
