package org.counterflow;

/** Follows a question on the thread that asked it, and may stop it. Interrupting that thread stops it too. */
@FunctionalInterface
public interface Progress {
  /**
   * Called up to ten times a second, and whenever a stage begins.
   *
   * @param stage what the engine is doing, in words
   * @param done how much of it is done
   * @param total how much there is, or 0 if that is unknown
   */
  void report(String stage, long done, long total);

  /**
   * Polled while the engine works.
   *
   * @return true to end the question with a {@link java.util.concurrent.CancellationException}
   */
  default boolean cancelled() {
    return false;
  }

  /**
   * Polled after a cancellation.
   *
   * @return the seconds after which work that has not stopped loses the engine, with its logs and models
   */
  default int patience() {
    return 2;
  }
}
