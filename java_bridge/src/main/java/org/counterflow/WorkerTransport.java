package org.counterflow;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs the engine as a child process, which ends when its standard input closes and so with this JVM. */
final class WorkerTransport implements Transport {
  /** Whatever Python printed while it started comes before this. */
  private static final String GREETING = "\0counterflow\0";
  private static final long PATIENCE_MS = 1000;

  private final String python;
  private final Process process;
  private final BlockingQueue<byte[]> outbox = new LinkedBlockingQueue<>();
  private final Thread writer;
  private final Thread echo;
  private volatile String lastWords = "";

  WorkerTransport(String python, Consumer<byte[]> replies, Consumer<String> lost) {
    this.python = python;
    try {
      process = new ProcessBuilder(python, "-P", "-X", "utf8", "-m", "counterflow_bridge.worker").start();
    } catch (IOException error) {
      throw new EngineException(cannotStart((error.getCause() == null ? error : error.getCause()).getMessage()));
    }
    writer = daemon("requests", this::write);
    echo = daemon("messages", this::echo);
    daemon("replies", () -> lost.accept(read(replies)));
  }

  private static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, "Counterflow " + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  @Override
  public void send(byte[] message) {
    outbox.add(message);
  }

  @Override
  public void close() {
    writer.interrupt();
    daemon("closing", this::end);
  }

  private void write() {
    try (DataOutputStream out = new DataOutputStream(process.getOutputStream())) {
      while (true) {
        byte[] message = outbox.take();
        out.writeInt(Integer.reverseBytes(message.length));
        out.write(message);
        out.flush();
      }
    } catch (IOException | InterruptedException ended) {
      outbox.clear(); // The reader reports why.
    }
  }

  private void echo() {
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.err.println(line);
        lastWords = line.trim().isEmpty() ? lastWords : line;
      }
    } catch (IOException ended) {
      // The reader reports why.
    }
  }

  /** Passes replies on until the worker ends, and then says why it did. */
  private String read(Consumer<byte[]> replies) {
    boolean greeted = false;
    try (DataInputStream in = new DataInputStream(process.getInputStream())) {
      awaitGreeting(in);
      greeted = true;
      while (true) {
        int length = Integer.reverseBytes(in.readInt());
        Decoder.require(length >= 0 && length <= Message.MAX_BYTES);
        byte[] message = new byte[length];
        in.readFully(message);
        replies.accept(message);
      }
    } catch (IOException | EngineException ended) {
      String cause = end();
      return greeted
          ? "Counterflow's engine stopped (" + cause + "). It may have been killed or run out of memory. "
              + "Ask again to restart it."
          : cannotStart(cause);
    }
  }

  private static void awaitGreeting(DataInputStream in) throws IOException {
    String seen = "";
    while (!seen.equals(GREETING)) {
      seen = seen.substring(seen.length() < GREETING.length() ? 0 : 1) + (char) in.readUnsignedByte();
    }
  }

  /** Gives the worker a moment to end itself and its own children, and describes its end. */
  private String end() {
    try {
      if (!process.waitFor(PATIENCE_MS, TimeUnit.MILLISECONDS)) {
        process.destroyForcibly().waitFor();
      }
      echo.join(PATIENCE_MS);
      return "exit code " + process.exitValue() + (lastWords.isEmpty() ? "" : "; it last said: " + lastWords);
    } catch (InterruptedException interrupted) {
      process.destroyForcibly();
      return "interrupted";
    }
  }

  private String cannotStart(String cause) {
    return "Cannot start Counterflow's engine with the Python " + python + " (" + cause + "). "
        + "It needs a Python 3.11 or later that has Counterflow installed. "
        + "In ProM, install the plugin again; elsewhere, name it in COUNTERFLOW_PYTHON.";
  }
}
