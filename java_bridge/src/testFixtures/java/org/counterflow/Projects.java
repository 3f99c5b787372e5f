package org.counterflow;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;

/** A log whose answers are known: Cost = 10 * size + 3 * effort + noise, where size also raises effort. */
public final class Projects {
  /** A name that Swing would render, and that is not ASCII. */
  public static final String SIZE = "<html><b>Größe 大@Plan";
  /** Set after the size. */
  public static final String EFFORT = "Effort@Build";
  /** The target. */
  public static final String COST = "Cost@Bill";
  /** The first case, with size 8, effort 20 and cost 140. */
  public static final String DEAR = "<html><i>№1";

  private Projects() { }

  /** Returns the same 200 cases each time. */
  public static EventLog log() {
    EventLog log = new EventLog("projects");
    Random random = new Random(0);
    add(log, DEAR, 1, 8, 4, 0);
    for (int id = 2; id <= 200; id++) {
      add(log, "p" + id, id, 1 + random.nextInt(10), random.nextInt(9), random.nextInt(3) - 1);
    }
    return log;
  }

  /** Returns the study of how projects could have cost at most 100. */
  public static Study study(Engine engine) {
    return engine.load(log()).withSettings("target = '" + COST + "'\ngoal = '<= 100'")
        .with("features", Arrays.asList(SIZE, EFFORT)).withRole(SIZE, "decision");
  }

  private static void add(EventLog log, String id, int day, int size, int extraEffort, int noise) {
    Instant start = Instant.parse("2024-01-01T09:00:00Z").plus(Duration.ofDays(day));
    int effort = 2 * size + extraEffort;
    log.addCase(id);
    log.addEvent("Plan", start).set(SIZE.replace("@Plan", ""), size);
    log.addEvent("Build", start.plusSeconds(3600)).set("Effort", effort);
    log.addEvent("Bill", start.plusSeconds(7200)).set("Cost", 10 * size + 3 * effort + noise);
  }
}
