package org.counterflow;

import java.nio.file.Path;
import java.util.UUID;

/**
 * Counterflow's Python engine. It starts at the first question, and again at the next one if it dies.
 * Threads may share it; their questions take turns.
 *
 * <pre>{@code
 * try (Engine engine = Engine.start()) {
 *   Study study = engine.open(Paths.get("receipt.xes")).with("target", "duration()").with("goal", "<= 5d");
 *   study.explain("case-10011").forEach(System.out::println);
 * }
 * }</pre>
 */
public final class Engine implements AutoCloseable {
  private final Connection connection;

  private Engine(Transport.Opener opener) {
    connection = new Connection(opener);
  }

  /**
   * Uses the Python that the variable COUNTERFLOW_PYTHON names, or else {@code python} on the PATH.
   *
   * @return as {@link #start(String)}
   */
  public static Engine start() {
    return start(System.getenv().getOrDefault("COUNTERFLOW_PYTHON", "python"));
  }

  /**
   * Chooses the transport.
   *
   * @param python the Python to run as a child process, unless Python started this JVM
   * @return the engine in this process under JPype, and otherwise in that child
   */
  public static Engine start(String python) {
    return inProcess() ? new Engine((replies, lost) -> new JPypeTransport(replies)) : worker(python);
  }

  /** Says whether Python started this JVM, so that {@link #start} needs no other. */
  public static boolean inProcess() {
    return JPypeTransport.available();
  }

  /**
   * Runs the engine as a child process, even under JPype.
   *
   * @param python the path of a Python that has Counterflow installed
   * @return the engine
   */
  public static Engine worker(String python) {
    return new Engine((replies, lost) -> new WorkerTransport(python, replies, lost));
  }

  /**
   * Takes a log from memory. It crosses at the first question and stays loaded.
   *
   * @param log the log, to which nothing can be added afterwards
   * @return a study of it, with no settings yet
   */
  public Study load(EventLog log) {
    return study(log.finish());
  }

  /**
   * Lets the engine read a log.
   *
   * @param file a log in any format that the command line reads
   * @return a study of it, with no settings yet
   */
  public Study open(Path file) {
    return study(new Message("load").with("file", file.toAbsolutePath()));
  }

  private Study study(Message log) {
    return new Study(connection, log.with("log", UUID.randomUUID()), "", (stage, done, total) -> { });
  }

  /** Stops any work and frees the logs. */
  @Override
  public void close() {
    connection.close();
  }
}
