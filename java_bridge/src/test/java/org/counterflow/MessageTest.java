package org.counterflow;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MessageTest {
  private static Message holding(Object... values) {
    Table table = new Table();
    for (Object value : values) {
      table.addRow().set("cell", value);
    }
    return new Message("verb").with("option", "é 大 😀").with("table", table);
  }

  private static List<Object> crossed(Object... values) {
    return Message.decode(holding(values).encode()).rows("table", row -> row.get("cell"));
  }

  @Test
  void everyTypeKeepsItsValuesAndGaps() {
    Object[][] columns = {
        {null, "大", "", "大", null},
        {1.5, null, -3.0},
        {true, null, false},
        {Instant.parse("1969-12-31T23:59:59.999999Z"), null, Instant.parse("9999-01-01T00:00:00Z")},
    };
    for (Object[] column : columns) {
      assertEquals(Arrays.asList(column), crossed(column));
    }
    assertEquals("é 大 😀", Message.decode(holding().encode()).option("option"));
  }

  @Test
  void mixedTypesBecomeTextInEitherOrder() {
    assertEquals(Arrays.asList("7", "2.5", null, "n/a", "7", "true"), crossed(7L, 2.5, null, "n/a", 7.0, true));
  }

  @Test
  void longNumbersKeepEveryDigit() {
    assertEquals(Arrays.asList("1", "9007199254740993"), crossed(1L, 9007199254740993L));
  }

  @Test
  void everyCutIsRefused() {
    byte[] whole = holding("a", "b").encode();
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThrows(EngineException.class, () -> Message.decode(cut));
    }
  }

  @Test
  void damageGivesAMessageOrAClearError() {
    Random random = new Random(0);
    Object[] samples = {"word", 1.0, true, Instant.EPOCH};
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = holding(samples[round % samples.length], null).encode();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
      try {
        assertTrue(Message.decode(bytes).rows("table", row -> row.get("cell")).size() <= 2);
      } catch (EngineException clear) {
        refused++;
      }
    }
    assertTrue(refused > 5000);
  }

  @Test
  void aLoadedLogCannotChange() {
    EventLog log = Projects.log();
    Engine.start().load(log);
    assertThrows(IllegalStateException.class, () -> log.addCase("late"));
  }
}
