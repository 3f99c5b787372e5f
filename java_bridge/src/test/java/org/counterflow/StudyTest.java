package org.counterflow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract of a transport, against the real engine. The build runs it with a worker, and again under JPype. */
class StudyTest {
  private static final Engine ENGINE = Engine.start();
  private static final Study STUDY = Projects.study(ENGINE);

  @TempDir
  private Path folder;

  @AfterAll
  static void close() {
    ENGINE.close();
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
  }

  private static boolean sizeRaisesEffort(Study study) {
    return study.graph().edges.stream().anyMatch(e -> e.from.equals(Projects.SIZE) && e.to.equals(Projects.EFFORT));
  }

  @Test
  void aWhatIfFollowsTheKnownEquations() {
    Outcome outcome = STUDY.whatIf(Projects.DEAR, Collections.singletonMap(Projects.SIZE, "5")).get(0);
    assertEquals(10 * 5 + 3 * 14, outcome.value, 2);
    assertTrue(outcome.low <= outcome.value && outcome.value <= outcome.high);
    assertTrue(outcome.text.contains("Größe 大"), outcome.text);
  }

  @Test
  void explanationsComeTrueWhenReplayed() {
    Situation first = STUDY.missed().items.get(0);
    Answer answer = STUDY.explain(first);
    assertEquals(Projects.DEAR, answer.situation.caseId);
    assertEquals(140, answer.situation.value);
    assertEquals(Answer.Status.REACHED, answer.status);
    assertEquals(100, answer.goalHigh, 1e-6);
    for (Outcome explanation : answer.explanations) {
      assertTrue(answer.text.contains(explanation.text));
      assertEquals(explanation.value, STUDY.whatIf(first, explanation.changes).value, 1);
    }
    assertEquals(Arrays.asList(0.0, 0.5, 1.0),
        answer.timeline.steps.stream().map(step -> step.to).collect(Collectors.toList()));
    assertEquals(answer.text, STUDY.explain(Projects.DEAR).get(0).text);
  }

  @Test
  void rolesDriversAndTheCheckCross() {
    Assessment size = STUDY.levers().items.stream().filter(each -> each.feature.equals(Projects.SIZE)).findAny().get();
    assertTrue(size.lever && !size.assumed && size.role.equals("decision") && !size.reason.isEmpty());
    Document drivers = STUDY.drivers();
    assertTrue(drivers.json.contains("\"drivers\"") && drivers.text.contains("Größe 大"), drivers.text);
    assertTrue(drivers.lines.stream().anyMatch(line -> line.kind == Document.Kind.ROW && line.numeric.contains(true)));
    assertTrue(STUDY.with("sample", "10").check().json.contains("\"verdict\""));
  }

  @Test
  void aRangeBoundsTheChanges() {
    Study bounded = STUDY.with("actionable", Arrays.asList(Projects.SIZE)).withRange(Projects.SIZE, "2", "3");
    Outcome best = bounded.explain(Projects.DEAR).get(0).explanations.get(0);
    assertEquals(Collections.singletonMap(Projects.SIZE, "3"), best.changes);
  }

  @Test
  void anEditedEdgeIsRefittedAndSaved() {
    Study edited = STUDY.removeEdge(Projects.SIZE, Projects.EFFORT);
    edited.save(Study.Output.STUDY, folder.resolve("study.toml"));
    assertFalse(sizeRaisesEffort(STUDY.withSettings(folder.resolve("study.toml"))));
    assertTrue(sizeRaisesEffort(edited.addEdge(Projects.SIZE, Projects.EFFORT)));
    assertTrue(sizeRaisesEffort(STUDY));
    assertTrue(STUDY.graph().nodes.stream().allMatch(node -> node.target == node.name.equals(Projects.COST)));
  }

  @Test
  void anExportedModelGivesTheSameAnswer() {
    STUDY.save(Study.Output.MODEL, folder.resolve("model.json"));
    Study loaded = STUDY.with("model", folder.resolve("model.json").toString());
    assertEquals(STUDY.explain(Projects.DEAR).toString(), loaded.explain(Projects.DEAR).toString());
  }

  @Test
  void everyTypeAndGapSurvivesTheCrossing() throws IOException {
    OffsetDateTime time = OffsetDateTime.parse("2024-03-01T10:00:00.123+02:00");
    EventLog log = new EventLog("types");
    log.addCase("NA").set("text", "é 大").set("whole", 3L).set("part", 2.5).set("flag", true).set("date", time)
        .set("id", new UUID(0, 1));
    log.addEvent("a", time.plusDays(1)).addEvent("b", time.plusDays(1).plusSeconds(90));
    log.addCase("gaps").set("part", Double.NaN).set("flag", null);
    log.addEvent("a", time).addEvent("b", time.plusSeconds(30));
    log.addCase("007").set("text", "b").set("whole", -4).set("part", 0.1).set("flag", false)
        .set("date", time.minusDays(1)).set("id", new UUID(0, 2));
    log.addEvent("a", time).addEvent("b", time.plusSeconds(60));
    ENGINE.load(log).with("target", "duration()")
        .with("features", Arrays.asList("text", "whole", "part", "flag", "date", "id"))
        .save(Study.Output.TABLE, folder.resolve("table.csv"));
    assertEquals(Arrays.asList(
        "case,situation,text,whole,part,flag,date,id,duration()",
        "NA,1,é 大,3,2.5,True,2024-03-01 08:00:00.123+00:00,00000000-0000-0000-0000-000000000001,90",
        "gaps,1,,,,,,,30",
        "007,1,b,-4,0.1,False,2024-02-29 08:00:00.123+00:00,00000000-0000-0000-0000-000000000002,60"),
        Arrays.asList(read(folder.resolve("table.csv")).replace("\uFEFF", "").split("\\R")));
  }

  @Test
  void anErrorCrossesWithItsMessageAndTheNextQuestionWorks() {
    EngineException error = assertThrows(EngineException.class, () -> STUDY.with("target", "Costs@Bill").missed());
    assertTrue(error.getMessage().contains("Did you mean 'Cost@Bill'"), error.getMessage());
    assertEquals("8", STUDY.levers(STUDY.missed().items.get(0)).get(0).value);
  }

  @Test
  void aLogCrossesOnce() {
    List<String> stages = new ArrayList<>();
    Study study = ENGINE.load(Projects.log()).watchedBy((stage, done, total) -> stages.add(stage));
    assertTrue(study.inspect().items.stream().anyMatch(feature -> feature.name.equals(Projects.SIZE)));
    List<String> ranked = study.with("target", Projects.COST).with("goal", "<= 100").recommend("sfsbc").stream()
        .map(entry -> entry.feature).collect(Collectors.toList());
    assertEquals(Projects.SIZE, ranked.get(0));
    assertEquals(1, Collections.frequency(stages, "Sending the log"));
    assertTrue(stages.size() > 1);
  }

  @Test
  void aCancelledReportIsNotWrittenAndTheNextOneIs() throws IOException {
    Path report = folder.resolve("report.html");
    Study watched = STUDY.with("seed", "1").watchedBy(new Progress() {
      private boolean begun;

      @Override
      public void report(String stage, long done, long total) {
        begun |= !stage.equals("Sending the log");
      }

      @Override
      public boolean cancelled() {
        return begun;
      }
    });
    assertThrows(CancellationException.class, () -> watched.save(Study.Output.REPORT, report));
    assertFalse(Files.exists(report));
    STUDY.with("cases", Arrays.asList(Projects.DEAR)).save(Study.Output.REPORT, report);
    assertTrue(read(report).contains("&lt;html&gt;&lt;i&gt;№1"));
  }

  @Test
  void anInterruptCancelsAndIsKept() {
    Study watched = STUDY.with("seed", "2").watchedBy((stage, done, total) -> Thread.currentThread().interrupt());
    assertThrows(CancellationException.class, watched::explain);
    assertTrue(Thread.interrupted());
  }
}
