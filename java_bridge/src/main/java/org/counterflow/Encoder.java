package org.counterflow;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Writes the parts of a message. */
final class Encoder {
  private byte[] buffer = new byte[256];
  private int size;

  /** A capacity with room for more bytes, within the protocol's limit. */
  static int grown(int size, int more) {
    long needed = (long) size + more;
    if (needed > Message.MAX_BYTES) {
      throw new EngineException("The log takes over " + (Message.MAX_BYTES >> 20)
          + " MB as columns. Filter it, or save it and let the engine read the file.");
    }
    return (int) Math.min(Math.max(needed, 2L * size), Message.MAX_BYTES);
  }

  void bytes(byte[] bytes, int length) {
    if (buffer.length - size < length) {
      buffer = Arrays.copyOf(buffer, grown(size, length));
    }
    System.arraycopy(bytes, 0, buffer, size, length);
    size += length;
  }

  void count(int count) {
    bytes(new byte[] {(byte) count, (byte) (count >> 8), (byte) (count >> 16), (byte) (count >> 24)}, 4);
  }

  void text(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    count(bytes.length);
    bytes(bytes, bytes.length);
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer, size);
  }
}
