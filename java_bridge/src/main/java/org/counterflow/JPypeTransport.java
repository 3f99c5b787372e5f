package org.counterflow;

import java.util.function.Consumer;
import java.util.function.Function;

/** Reaches the engine in this process, where Python started the JVM. Programs use {@link Engine} instead. */
public final class JPypeTransport implements Transport {
  private static volatile Function<Consumer<byte[]>, Consumer<byte[]>> host;

  private final Consumer<byte[]> session;

  JPypeTransport(Consumer<byte[]> replies) {
    session = host.apply(replies);
  }

  /**
   * Called by Python once it has started the JVM.
   *
   * @param sessions takes the receiver of a new session's replies, and gives the receiver of its requests
   */
  public static void register(Function<Consumer<byte[]>, Consumer<byte[]>> sessions) {
    host = sessions;
  }

  static boolean available() {
    return host != null;
  }

  @Override
  public void send(byte[] message) {
    session.accept(message);
  }

  @Override
  public void close() {
    send(new byte[0]);
  }
}
