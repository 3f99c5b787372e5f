package org.counterflow.views;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.CancellationException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.counterflow.EngineException;
import org.counterflow.setup.Environment;
import org.counterflow.setup.Pythons;
import org.counterflow.views.Wizard.Move;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a real Python and pip, and a tiny wheel that needs no download. */
class SetupTest {
  private static final String PYTHON = System.getenv().getOrDefault("COUNTERFLOW_PYTHON", "python");

  @TempDir
  private Path folder;

  private Environment environment(String dispatcher) throws IOException {
    Path wheel = folder.resolve("tiny-1-py3-none-any.whl");
    String[][] files = {
        {"counterflow_bridge/dispatcher.py", dispatcher},
        {"tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n"},
        {"tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"},
        {"tiny-1.dist-info/RECORD", ""},
    };
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(wheel))) {
      for (String[] file : files) {
        zip.putNextEntry(new ZipEntry(file[0]));
        zip.write(file[1].getBytes(StandardCharsets.UTF_8));
      }
    }
    return new Environment(folder.resolve("the engine"), wheel);
  }

  @Test
  void theEngineIsInstalledOnlyWithConsentAndAgainForAnotherWheel() throws IOException {
    Environment environment = environment("");
    assertTrue(Setup.run(environment, Collections.emptyList(), (title, first, last, panel) -> {
      Screen page = new Screen(panel);
      page.await("status", text -> text.contains("python.org/downloads"));
      assertFalse(Files.exists(environment.folder()));
      page.type("python", PYTHON);
      page.click("Set up");
      page.settle();
      assertEquals("The engine is ready. Press Next.", page.text("status"));
      return Move.FORWARD;
    }));
    assertTrue(environment.ready());
    assertEquals(environment.python() + "3",
        Pythons.find(Collections.singletonList(environment.folder().resolve("python/bin").toFile())).get());
    assertFalse(environment("newer = True").ready());
  }

  @Test
  void aProgramThatIsNoPythonIsRefusedAndACancelledSetUpIsNotReady() throws IOException {
    Environment environment = environment("");
    String java = System.getProperty("java.home") + "/bin/java";
    EngineException refusal = assertThrows(EngineException.class, () -> environment.create(java, (a, b, c) -> { }));
    assertTrue(refusal.getMessage().contains("cannot use " + java), refusal.getMessage());
    assertThrows(CancellationException.class,
        () -> environment.create(PYTHON, (stage, done, total) -> Thread.currentThread().interrupt()));
    assertFalse(environment.ready());
  }
}
