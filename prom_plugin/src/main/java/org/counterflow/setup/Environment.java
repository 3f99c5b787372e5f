package org.counterflow.setup;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.counterflow.EngineException;
import org.counterflow.Progress;

/** A private Python environment that holds the engine of one wheel. */
public final class Environment {
  private final Path folder;
  private final Path wheel;

  /**
   * Touches no file yet.
   *
   * @param folder a folder of Counterflow's own
   */
  public Environment(Path folder, Path wheel) {
    this.folder = folder.toAbsolutePath().normalize();
    this.wheel = wheel;
  }

  /** Returns the folder that holds all of it. */
  public Path folder() {
    return folder;
  }

  /** Returns the environment's own Python. */
  public String python() {
    return venv().resolve(File.separatorChar == '\\' ? "Scripts/python.exe" : "bin/python").toString();
  }

  private Path venv() {
    return folder.resolve("python");
  }

  /** A copy of the wheel, made last, so that neither a broken-off set-up nor an older engine passes for ready. */
  private Path receipt() {
    return folder.resolve("installed.whl");
  }

  /** Says whether it has this wheel's engine, and a Python that still starts. */
  public boolean ready() {
    try {
      return Files.exists(receipt()) && Arrays.equals(Files.readAllBytes(receipt()), Files.readAllBytes(wheel))
          && !Pythons.failure(python(), "import counterflow_bridge").isPresent();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }

  /** Makes it anew from that Python, with the libraries that pip downloads. Interrupting the thread cancels. */
  public void create(String base, Progress progress) {
    Optional<String> objection = Pythons.objection(base);
    if (objection.isPresent()) {
      throw new EngineException("Counterflow needs a 64-bit Python 3.11 or later, and cannot use " + base + ". "
          + objection.get() + " " + Pythons.WHERE_TO_GET);
    }
    try {
      Files.createDirectories(folder);
      Files.deleteIfExists(receipt());
      step("Making the environment", "Choose another Python; on Debian and Ubuntu, install python3-venv.", progress,
          base, "-m", "venv", "--clear", venv().toString());
      step("Installing the engine", "Check the network, pip's proxy settings and the free space.", progress,
          python(), "-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--prefer-binary",
          "--progress-bar", "off", wheel.toString());
      step("Starting the engine", "Choose another Python.", progress,
          python(), "-c", "import counterflow_bridge.dispatcher");
      Files.copy(wheel, receipt());
    } catch (IOException error) {
      throw new EngineException("Cannot write in " + folder + " (" + error + "). Check that you may write there.");
    }
  }

  private void step(String stage, String remedy, Progress progress, String... command) {
    Path log = folder.resolve("setup.log");
    progress.report(stage, 0, 0);
    try {
      Command.run(log, line -> progress.report(stage + brief(line), 0, 0), command);
    } catch (IOException failed) {
      throw new EngineException(
          stage + " failed: " + failed.getMessage() + "\n" + remedy + " The whole output is in " + log + ".");
    }
  }

  /** The first words of pip's line, such as "Collecting pandas". */
  private static String brief(String line) {
    return line.isEmpty() ? "" : ": " + line.replaceFirst("(\\s\\(|:\\s|[<>=]|-\\d).*", "");
  }
}
