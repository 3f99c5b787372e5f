package org.counterflow;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Asks one question at a time over either transport, and starts a new session when one is lost. */
final class Connection {
  private static final long POLL_MS = 25;

  private final Transport.Opener opener;
  private final Semaphore turn = new Semaphore(1, true);
  private Session session;
  private volatile boolean closed;

  Connection(Transport.Opener opener) {
    this.opener = opener;
  }

  /** The reply to a request. If the engine does not hold the request's log, `log` goes first. */
  Message ask(Message request, Message log, Progress progress) {
    awaitTurn(progress);
    try {
      Message reply = exchange(request, progress);
      if (reply.is("unloaded")) {
        progress.report("Sending the log", 0, 0);
        exchange(log, progress);
        return exchange(request, progress);
      }
      return reply;
    } finally {
      turn.release();
    }
  }

  synchronized void close() {
    closed = true;
    drop();
  }

  private void awaitTurn(Progress progress) {
    try {
      while (!turn.tryAcquire(POLL_MS, TimeUnit.MILLISECONDS)) {
        if (progress.cancelled()) {
          throw cancelled();
        }
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw cancelled();
    }
  }

  private Message exchange(Message request, Progress progress) {
    if (progress.cancelled() || Thread.currentThread().isInterrupted()) {
      throw cancelled();
    }
    byte[] encoded = request.encode();
    Message reply = null;
    try {
      reply = liveSession().answer(encoded, progress);
    } finally {
      if (reply == null) {
        drop(); // Its late reply must not be taken for the next request's.
      }
    }
    if (reply.is("error")) {
      throw new EngineException(reply.option("message"));
    }
    if (reply.is("cancelled")) {
      throw cancelled();
    }
    return reply;
  }

  private synchronized Session liveSession() {
    if (closed) {
      throw new IllegalStateException("The engine was closed.");
    }
    if (session == null || !session.replies.isEmpty()) {
      drop(); // Between questions, only its loss can have arrived.
      session = new Session();
    }
    return session;
  }

  private synchronized void drop() {
    if (session != null) {
      session.transport.close();
      session = null;
    }
  }

  private static CancellationException cancelled() {
    return new CancellationException("Cancelled.");
  }

  private final class Session {
    private final BlockingQueue<Supplier<Message>> replies = new LinkedBlockingQueue<>();
    private final Transport transport = opener.open(
        bytes -> replies.add(() -> Message.decode(bytes)),
        cause -> replies.add(() -> {
          throw closed ? cancelled() : new EngineException(cause);
        }));
    private boolean interrupted;

    Message answer(byte[] request, Progress progress) {
      transport.send(request);
      interrupted = false;
      try {
        while (!interrupted && !closed && !progress.cancelled()) {
          Message reply = poll(progress);
          if (reply != null) {
            return reply;
          }
        }
        return cancel(progress);
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }

    private Message cancel(Progress progress) {
      transport.send(new Message("cancel").encode());
      long start = System.nanoTime();
      while (!closed && TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) < progress.patience()) {
        Message reply = poll(progress);
        if (reply != null) {
          return reply;
        }
      }
      throw cancelled();
    }

    /** The final reply, or null if it has not come yet. */
    private Message poll(Progress progress) {
      try {
        Supplier<Message> next = replies.poll(POLL_MS, TimeUnit.MILLISECONDS);
        Message reply = next == null ? null : next.get();
        if (reply == null || !reply.is("progress")) {
          return reply;
        }
        progress.report(
            reply.option("stage"), Long.parseLong(reply.option("done")), Long.parseLong(reply.option("total")));
      } catch (InterruptedException caught) {
        interrupted = true;
      }
      return null;
    }
  }
}
