package org.counterflow;

import java.util.function.Consumer;

/** Carries encoded messages to one session of the engine. Neither method waits for the engine. */
interface Transport {
  void send(byte[] message);

  /** Ends the session, and with it any work. */
  void close();

  /** Starts a session. */
  interface Opener {
    /** `replies` takes what the engine sends, and `lost` the cause if the session ends by itself. */
    Transport open(Consumer<byte[]> replies, Consumer<String> lost);
  }
}
