package org.counterflow;

/** A question was not answered. The message is for the user: it names the cause and the way out. */
public final class EngineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Takes the message for the user. */
  public EngineException(String message) {
    super(message);
  }
}
