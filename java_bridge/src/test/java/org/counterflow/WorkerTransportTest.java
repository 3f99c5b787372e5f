package org.counterflow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What can go wrong with a child process. Each test starts Python through a shell script that notes its id. */
@DisabledOnOs(OS.WINDOWS)
class WorkerTransportTest {
  private static final String START = "exec \"${COUNTERFLOW_PYTHON:-python}\" \"$@\"";

  @TempDir
  private Path folder;

  private String python(String commands) throws IOException {
    Path script = folder.resolve("a python");
    Files.write(script, Arrays.asList("#!/bin/sh", "cd \"$(dirname \"$0\")\"", "echo $$ > pid", commands));
    assertTrue(script.toFile().setExecutable(true));
    return script.toString();
  }

  private String pid() throws IOException {
    return Files.readAllLines(folder.resolve("pid")).get(0);
  }

  /** Whether the worker was there to take the signal. */
  private boolean signal(String name) {
    try {
      return new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start().waitFor() == 0;
    } catch (IOException | InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }

  private void awaitEnd() throws InterruptedException {
    while (signal("0")) {
      Thread.sleep(50);
    }
  }

  private static void assertFails(String message, Study study) {
    EngineException error = assertThrows(EngineException.class, study::model);
    assertTrue(error.getMessage().contains(message), error.getMessage());
  }

  @Test
  void eachFailureToStartIsNamedAndTheNextQuestionWorks() throws IOException {
    try (Engine engine = Engine.worker(folder.resolve("a python").toString())) {
      Study study = engine.load(Projects.log());
      assertFails("Cannot start Counterflow's engine with the Python " + folder, study);
      python("echo 'No module named counterflow_bridge' >&2; exit 1");
      assertFails("No module named counterflow_bridge", study);
      python("printf '\\000counterflow\\000\\377\\377\\377\\377'");
      assertFails("engine stopped", study);
      python("printf 'a banner\\n\\000counter'; " + START);
      assertTrue(study.inspect().headline.contains("200 cases"));
    }
  }

  @Test
  void aKilledWorkerIsNamedAndReplaced() throws Exception {
    try (Engine engine = Engine.worker(python(START))) {
      Study study = Projects.study(engine);
      String first = pid();
      assertFails("engine stopped (exit code 137", study.watchedBy((stage, done, total) -> signal("KILL")));
      assertEquals(Projects.DEAR, study.missed().items.get(0).caseId);
      assertNotEquals(first, pid());
    }
    awaitEnd();
  }

  @Test
  void workThatIgnoresCancellationIsKilled() throws Exception {
    try (Engine engine = Engine.worker(python("exec sleep 600"))) {
      Study study = engine.load(Projects.log()).watchedBy(new Progress() {
        @Override
        public void report(String stage, long done, long total) { }

        @Override
        public boolean cancelled() {
          return Files.exists(folder.resolve("pid"));
        }
      });
      assertThrows(CancellationException.class, study::inspect);
      awaitEnd();
    }
  }
}
