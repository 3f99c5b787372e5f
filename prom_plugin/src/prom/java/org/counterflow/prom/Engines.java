package org.counterflow.prom;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.counterflow.Engine;
import org.counterflow.EngineException;
import org.counterflow.setup.Environment;
import org.processmining.framework.boot.Boot;

/** Chooses the Python that runs the engine. It is asked for each run, so that a repair needs no restart. */
final class Engines {
  private static final Map<String, Engine> STARTED = new HashMap<>();

  private Engines() { }

  /** `setUp` is given the package's private environment if that is not ready, and must make it so or throw. */
  static Engine get(Consumer<Environment> setUp) {
    String python = Engine.inProcess() ? "" : python(setUp);
    synchronized (STARTED) {
      return STARTED.computeIfAbsent(python, Engine::start);
    }
  }

  private static String python(Consumer<Environment> setUp) {
    try {
      Path folder = Paths.get(Engines.class.getProtectionDomain().getCodeSource().getLocation().toURI()).getParent();
      Path record = folder.resolve("python.txt");
      if (Files.exists(record)) {
        return new String(Files.readAllBytes(record), StandardCharsets.UTF_8).trim();
      }
      if (System.getenv("COUNTERFLOW_PYTHON") != null) {
        return System.getenv("COUNTERFLOW_PYTHON");
      }
      // Beside the packages: the Package Manager deletes what it does not know among them.
      Environment environment = new Environment(Paths.get(Boot.PROM_USER_FOLDER, "counterflow-engine"), wheel(folder));
      if (!environment.ready()) {
        setUp.accept(environment);
      }
      return environment.python();
    } catch (IOException | URISyntaxException error) {
      throw new EngineException("Counterflow's package is damaged (" + error + "). Install it again.");
    }
  }

  private static Path wheel(Path folder) throws IOException {
    try (DirectoryStream<Path> wheels = Files.newDirectoryStream(folder, "*.whl")) {
      for (Path wheel : wheels) {
        return wheel;
      }
    }
    throw new IOException("there is no engine in " + folder);
  }
}
