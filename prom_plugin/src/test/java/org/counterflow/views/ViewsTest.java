package org.counterflow.views;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.Stream;
import org.counterflow.Engine;
import org.counterflow.Outcome;
import org.counterflow.Projects;
import org.counterflow.Study;
import org.counterflow.views.Wizard.Move;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The wizard and the view, against the real engine. */
class ViewsTest {
  private static final Engine ENGINE = Engine.start();
  private static final Study STUDY = Projects.study(ENGINE);
  private static final int ROLE = 0;
  private static final int FIXED = 4;
  private static final int HIGHEST = 6;

  private interface Step extends Function<Screen, Move> { }

  @AfterAll
  static void close() {
    ENGINE.close();
  }

  private static Optional<Study> wizard(Engine engine, Step... steps) {
    Iterator<Step> next = Arrays.asList(steps).iterator();
    Optional<Study> study = Wizard.run(engine.load(Projects.log()), (title, first, last, page) -> {
      new Screen(page).assertPlain();
      return next.next().apply(new Screen(page));
    });
    assertFalse(next.hasNext());
    return study;
  }

  private static Move aim(Screen page, String goal) {
    page.type("target", Projects.COST);
    page.type("goal", goal);
    return Move.FORWARD;
  }

  private static Screen view(Analysis analysis) {
    Screen view = new Screen(Screen.get(() -> AnalysisView.of(analysis, Collections.emptyList())));
    view.await("summary", text -> text.startsWith("Summary"));
    return view;
  }

  private static String words(String text) {
    return text.trim().replaceAll("\\s+", " ");
  }

  @Test
  void theWizardBuildsTheStudyAndKeepsEntriesThroughErrorsAndGoingBack() {
    Study study = wizard(ENGINE, page -> Move.FORWARD, page -> aim(page, "<= lots"), page -> {
      assertTrue(page.text("status").contains("'lots'"), page.text("status"));
      return aim(page, "<= 100");
    }, page -> {
      page.click("Recommend");
      page.await("status", text -> text.startsWith("Ticked"));
      return Move.FORWARD;
    }, page -> {
      page.enter("roles", Projects.EFFORT, FIXED, true);
      page.enter("roles", Projects.SIZE, ROLE, "decision");
      page.enter("roles", Projects.SIZE, HIGHEST, "few");
      return Move.BACK;
    }, page -> Move.FORWARD, page -> Move.FORWARD, page -> {
      assertTrue(page.text("status").contains("'few'"), page.text("status"));
      page.enter("roles", Projects.SIZE, HIGHEST, "3");
      return Move.FORWARD;
    }, page -> {
      page.type("equations", "absent.txt");
      return Move.FORWARD;
    }, page -> {
      assertTrue(page.text("status").contains("absent.txt"), page.text("status"));
      page.type("equations", "");
      return Move.FORWARD;
    }).get();
    assertEquals(
        Collections.singletonMap(Projects.SIZE, "3"), study.explain(Projects.DEAR).get(0).explanations.get(0).changes);
  }

  @Test
  void theGoalPageCountsTheMissesAndAsksForAUnitOfTime() {
    wizard(ENGINE, page -> Move.FORWARD, page -> {
      aim(page, "<= 100");
      page.await("tally", text -> text.startsWith(STUDY.missed().items.size() + " of 200 cases"));
      page.type("target", "duration()");
      page.type("goal", "<= 7");
      return Move.FORWARD;
    }, page -> {
      page.await("status", text -> text.contains("7d is days"));
      return Move.CANCEL;
    });
  }

  @Test
  void aStudyFileFillsTheWizard(@TempDir Path folder) {
    Study saved = STUDY.with("k", "2").withRange(Projects.SIZE, "2", "");
    saved.save(Study.Output.STUDY, folder.resolve("study.toml"));
    Step next = page -> Move.FORWARD;
    Study study = wizard(ENGINE, page -> {
      page.type("study", folder.resolve("study.toml").toString());
      return Move.FORWARD;
    }, next, next, next, next).get();
    assertEquals(saved.settings(), study.settings());
  }

  @Test
  void aMissingPythonIsShownOnTheFirstPage() {
    assertFalse(wizard(Engine.worker("no such python"), page -> {
      assertTrue(page.text("status").contains("Cannot start Counterflow's engine"));
      return Move.CANCEL;
    }).isPresent());
  }

  @Test
  void theViewExplainsReplaysAndRefits() {
    Analysis analysis = new Analysis(STUDY, null, null, Collections.emptyList());
    Screen view = view(analysis);
    view.openTab("Cases");
    String before = view.await("sentences", text -> !text.isEmpty());
    assertEquals(words(STUDY.explain(Projects.DEAR).get(0).text), words(before));

    view.choose("feature", Projects.SIZE);
    view.choose("value", "5");
    view.click("Replay");
    assertEquals(STUDY.whatIf(Projects.DEAR, Collections.singletonMap(Projects.SIZE, "5")).get(0).text,
        view.await("what-if", text -> !text.isEmpty()));
    view.assertPlain();

    view.openTab("Equations");
    assertTrue(view.await("Equations", text -> !text.isEmpty()).contains("+ noise"));
    view.openTab("Graph");
    view.settle();
    view.choose("cause", Projects.SIZE);
    view.choose("effect", Projects.EFFORT);
    view.click("Remove");
    view.await("edits", text -> text.startsWith("Waiting"));
    view.assertPlain();
    assertEquals(STUDY.settings(), analysis.study().settings());
    view.click("Refit");
    view.settle();
    view.openTab("Cases");
    String after = view.await("sentences", text -> !text.isEmpty() && !text.equals(before));
    assertEquals(
        words(STUDY.removeEdge(Projects.SIZE, Projects.EFFORT).explain(Projects.DEAR).get(0).text), words(after));
    assertNotEquals(STUDY.settings(), analysis.study().settings());
  }

  @Test
  void theViewAsksAgainAndKeepsItsStudyWhenAChangeIsRefused() {
    Analysis analysis = new Analysis(STUDY, null, null, Collections.emptyList());
    Screen view = view(analysis);
    view.type("where", "no condition");
    view.click("Ask again");
    assertFalse(view.await("status", text -> text.contains("the filter 'no condition'")).contains("--"));
    assertEquals(STUDY.settings(), analysis.study().settings());

    view.type("where", "");
    view.type("goal", "<= 120");
    view.click("Ask again");
    view.await("headline", STUDY.with("goal", "<= 120").missed().headline::equals);
    view.openTab("Roles");
    view.settle();
    view.enter("roles", Projects.EFFORT, ROLE, "hindsight");
    view.click("Apply roles");
    view.settle();
    view.openTab("Settings");
    view.settle();
    view.type("max_changes", "1");
    view.click("Apply settings");
    view.settle();
    Study expected = STUDY.with("goal", "<= 120").withRole(Projects.EFFORT, "hindsight").with("max_changes", "1");
    assertEquals(expected.settings(), analysis.study().settings());
  }

  @Test
  void aSimilarCaseIsAClickAway() {
    Outcome best = STUDY.explain(Projects.DEAR).get(0).explanations.get(0);
    Screen view = view(new Analysis(STUDY, null, null, Collections.emptyList()));
    view.openTab("Cases");
    assertEquals(best.evidence, view.await("evidence", text -> !text.isEmpty()));
    view.click(best.examples.get(0));
    view.await("sentences", text -> text.startsWith("Case " + best.examples.get(0) + ":"));
    view.click("Back to " + Projects.DEAR);
    view.await("sentences", text -> text.contains(best.text));
  }

  @Test
  void cancelInterruptsATaskWhileSwingStaysFree() throws InterruptedException {
    Tasks tasks = Screen.get(Tasks::new);
    CountDownLatch begun = new CountDownLatch(1);
    CountDownLatch stopped = new CountDownLatch(1);
    Screen.act(() -> tasks.run("Working", STUDY, study -> {
      begun.countDown();
      try {
        while (true) {
          study.missed();
        }
      } finally {
        stopped.countDown();
      }
    }, never -> { }));
    begun.await();
    Screen bar = new Screen(tasks.component());
    bar.click("Cancel");
    stopped.await();
    assertEquals("Cancelled.", bar.text("status"));
  }

  @Test
  void anExportedStudyTakesItsNetAlongInUtf8(@TempDir Path folder) throws IOException {
    Path net = Analysis.scratchNet("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><pnml>Prüfung 大</pnml>");
    Study study = STUDY.with("net", net.toString());
    new Analysis(study, null, net, Collections.emptyList())
        .export(study, Study.Output.STUDY, folder.resolve("s.toml"));
    try (Stream<Path> files = Files.list(folder)) {
      Path copy = files.filter(file -> file.toString().endsWith(".pnml")).findFirst().get();
      assertEquals(Arrays.asList("<pnml>Prüfung 大</pnml>"), Files.readAllLines(copy));
      assertTrue(String.join("", Files.readAllLines(folder.resolve("s.toml"))).contains(copy.getFileName() + "\""));
    }
  }
}
