package org.counterflow.setup;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Runs a program to its end. Interrupting the thread kills it. */
final class Command {
  private static final long POLL_MS = 200;
  private static final int LINES_IN_AN_ERROR = 4;

  private Command() { }

  /** Returns its last line. All that it prints goes to `log`, and the latest line to `listener`. */
  static String run(Path log, Consumer<String> listener, String... words) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("PYTHONUTF8", "1");
    builder.environment().put("PYTHONUNBUFFERED", "1");
    builder.environment().remove("PYTHONPATH"); // Packages there would pass for installed.
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      while (!process.waitFor(POLL_MS, TimeUnit.MILLISECONDS)) {
        listener.accept(tail(log, 1));
      }
    } catch (InterruptedException interrupted) {
      throw new CancellationException();
    } finally {
      process.destroyForcibly();
    }
    if (process.exitValue() != 0) {
      throw new IOException(tail(log, LINES_IN_AN_ERROR));
    }
    return tail(log, 1);
  }

  private static String tail(Path log, int most) throws IOException {
    List<String> lines = Arrays.stream(new String(Files.readAllBytes(log), StandardCharsets.UTF_8).split("\\R"))
        .map(String::trim).filter(line -> !line.isEmpty()).collect(Collectors.toList());
    return String.join(" ", lines.subList(Math.max(0, lines.size() - most), lines.size()));
  }
}
