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

  @Test
  void theWizardBuildsTheStudyAndKeepsEntriesThroughErrorsAndGoingBack() {
    Study study = wizard(ENGINE, page -> aim(page, "<= lots"), page -> {
      assertTrue(page.text("status").contains("'lots'"), page.text("status"));
      return aim(page, "<= 100");
    }, page -> {
      page.click("Recommend");
      page.await("status", text -> text.startsWith("Ticked"));
      return Move.FORWARD;
    }, page -> {
      page.enter("levers", Projects.EFFORT, 0, false);
      page.enter("levers", Projects.SIZE, 4, "3");
      return Move.BACK;
    }, page -> Move.FORWARD, page -> Move.FORWARD, page -> {
      page.choose("kind", "Use given equations");
      page.type("equations", "absent.txt");
      return Move.FORWARD;
    }, page -> {
      assertTrue(page.text("status").contains("absent.txt"), page.text("status"));
      page.choose("kind", "Learn a causal model from the log");
      return Move.FORWARD;
    }).get();
    assertEquals(
        Collections.singletonMap(Projects.SIZE, "3"), study.explain(Projects.DEAR).get(0).explanations.get(0).changes);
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
    Analysis analysis = new Analysis(STUDY, null, Collections.emptyList());
    Screen view = new Screen(Screen.get(() -> AnalysisView.of(analysis)));
    String before = view.await("sentences", text -> !text.isEmpty());
    assertEquals(STUDY.explain(Projects.DEAR).get(0).text, before.replace("\n\n", "\n"));

    view.choose("feature", Projects.SIZE);
    view.choose("value", "5");
    view.click("Replay");
    assertEquals(STUDY.whatIf(Projects.DEAR, Collections.singletonMap(Projects.SIZE, "5")).get(0).text,
        view.await("what-if", text -> !text.isEmpty()));
    view.assertPlain();

    view.openTab(1);
    view.openTab(2);
    assertTrue(view.await("equations", text -> !text.isEmpty()).contains("+ noise"));
    view.await("status", String::isEmpty);
    view.choose("cause", Projects.SIZE);
    view.choose("effect", Projects.EFFORT);
    view.click("Remove");
    view.await("edits", text -> text.startsWith("Waiting"));
    view.assertPlain();
    assertEquals(STUDY.settings(), analysis.study().settings());
    view.click("Refit");
    String after = view.await("sentences", text -> !text.isEmpty() && !text.equals(before));
    assertEquals(STUDY.removeEdge(Projects.SIZE, Projects.EFFORT).explain(Projects.DEAR).get(0).text,
        after.replace("\n\n", "\n"));
    assertNotEquals(STUDY.settings(), analysis.study().settings());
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
  void anExportedStudyTakesItsNetAlong(@TempDir Path folder) throws IOException {
    Path net = Analysis.scratchNet("<pnml/>");
    Study study = STUDY.with("net", net.toString());
    new Analysis(study, net, Collections.emptyList()).export(study, Study.Output.STUDY, folder.resolve("s.toml"));
    try (Stream<Path> files = Files.list(folder)) {
      Path copy = files.filter(file -> file.toString().endsWith(".pnml")).findFirst().get();
      assertEquals(Arrays.asList("<pnml/>"), Files.readAllLines(copy));
      assertTrue(String.join("", Files.readAllLines(folder.resolve("s.toml"))).contains(copy.getFileName() + "\""));
    }
  }
}
