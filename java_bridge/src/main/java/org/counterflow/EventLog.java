package org.counterflow;

import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;

/**
 * A log in memory, filled as an XES file is written: a case, its attributes, then its events and theirs.
 *
 * <pre>{@code
 * EventLog log = new EventLog("orders");
 * log.addCase("17").set("Amount", 250);
 * log.addEvent("Order", placed).set("org:resource", "Ann");
 * log.addEvent("Ship", shipped);
 * }</pre>
 */
public final class EventLog {
  private static final String NAME = "concept:name";
  private static final String TIMESTAMP = "time:timestamp";

  private final String name;
  private final ZoneId zone = ZoneId.systemDefault();
  private final Table cases = new Table();
  private final Table events = new Table();
  private final Table lengths = new Table();
  private final Table offsets = new Table();
  private final Table classifiers = new Table();
  private Path origin;
  private int length;
  private Table current;
  private boolean finished;

  /**
   * Starts an empty log.
   *
   * @param name what messages and reports call it
   */
  public EventLog(String name) {
    this.name = name;
  }

  /**
   * Declares an XES classifier, which the setting {@code classifier} can then name.
   *
   * @param classifier its name
   * @param keys the event attributes that make up an activity
   * @return this log
   */
  public EventLog addClassifier(String classifier, String... keys) {
    for (String key : keys) {
      classifiers.addRow().set("name", classifier).set("key", key);
    }
    return this;
  }

  /**
   * Says that the timestamps lost their time zones on import. If an XES file in that folder holds these cases, the
   * engine takes the local hours from it; otherwise they are this JVM's, with a note.
   *
   * @param folder where the log may have been imported from
   * @return this log
   */
  public EventLog importedFrom(Path folder) {
    origin = folder.toAbsolutePath();
    return this;
  }

  /**
   * Begins a case.
   *
   * @param id its id, or null if it has none
   * @return this log
   */
  public EventLog addCase(String id) {
    require(!finished, "The log was loaded, and cannot change.");
    current = cases.addRow();
    length = 0;
    lengths.addRow().set("number", length);
    return set(NAME, id);
  }

  /**
   * Adds an event to the latest case.
   *
   * @param activity its activity
   * @param time its timestamp, of any type that {@link #set} takes for a date
   * @return this log
   */
  public EventLog addEvent(String activity, Object time) {
    require(!finished && current != null, "Add a case before its events, and both before loading the log.");
    current = events.addRow();
    lengths.set("number", ++length);
    offsets.addRow().set("number", 0);
    return set(NAME, activity).set(TIMESTAMP, time);
  }

  /**
   * Sets an attribute of the case or event that was added last.
   *
   * @param key the attribute's XES key, such as {@code org:resource} or {@code lifecycle:transition}
   * @param value a Number, a Boolean, a date, or anything else as its text; null leaves it missing. A date is
   *     an OffsetDateTime or ZonedDateTime, or else an Instant, Date or LocalDateTime in this JVM's time zone.
   * @return this log
   */
  public EventLog set(String key, Object value) {
    require(!finished && current != null, "Add a case before its attributes, and both before loading the log.");
    Instant time = instant(value);
    current.set(key, time == null ? value : time);
    if (time != null && current == events && key.equals(TIMESTAMP)) {
      offsets.set("number", zoneOf(value).getRules().getOffset(time).getTotalSeconds());
    }
    return this;
  }

  private Instant instant(Object value) {
    if (value instanceof Date) {
      return Instant.ofEpochMilli(((Date) value).getTime());
    }
    if (value instanceof LocalDateTime) {
      return ((LocalDateTime) value).atZone(zone).toInstant();
    }
    if (value instanceof OffsetDateTime) {
      return ((OffsetDateTime) value).toInstant();
    }
    if (value instanceof ZonedDateTime) {
      return ((ZonedDateTime) value).toInstant();
    }
    return value instanceof Instant ? (Instant) value : null;
  }

  private ZoneId zoneOf(Object time) {
    if (time instanceof OffsetDateTime) {
      return ((OffsetDateTime) time).getOffset();
    }
    return time instanceof ZonedDateTime ? ((ZonedDateTime) time).getZone() : zone;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalStateException(otherwise);
    }
  }

  /**
   * Ends the log and encodes it, for Python code that holds this object under JPype.
   *
   * @return the message that loads it
   */
  public byte[] toBytes() {
    return finish().encode();
  }

  Message finish() {
    finished = true;
    Message load = new Message("load").with("name", name).with("cases", cases).with("events", events)
        .with("lengths", lengths).with("utc_offsets", offsets).with("classifiers", classifiers);
    return origin == null ? load : load.with("origin", origin).with("zone", zone.getId());
  }
}
