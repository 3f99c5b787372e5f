package org.counterflow;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** Reads the parts of a message, and checks each size before it allocates. */
final class Decoder {
  private final ByteBuffer buffer;

  Decoder(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new EngineException("The engine sent a damaged message. Ask again to restart it.");
    }
  }

  byte[] bytes(long length) {
    require(length <= buffer.remaining());
    byte[] bytes = new byte[(int) length];
    buffer.get(bytes);
    return bytes;
  }

  int count(int limit) {
    require(buffer.remaining() >= Integer.BYTES);
    int count = buffer.getInt();
    require(count >= 0 && count <= limit);
    return count;
  }

  String text() {
    return new String(bytes(count(Message.MAX_BYTES)), StandardCharsets.UTF_8);
  }

  void end() {
    require(!buffer.hasRemaining());
  }
}
