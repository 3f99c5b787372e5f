package org.counterflow.views;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import org.counterflow.Assessment;
import org.counterflow.Listing;
import org.counterflow.Study;

/** Each feature's role with its reason, for the user to correct, and what may be done with the levers. */
final class RolesPage implements Page {
  private static final List<String> ROLES = Arrays.asList("decision", "person", "timing", "fact", "hindsight", "id");

  /** What the user entered for one feature, kept while they go back and forth. */
  private static final class Entry {
    private Assessment proposed;
    private String role;
    private boolean fixed;
    private String low;
    private String high;

    UnaryOperator<Study> change() {
      Assessment before = proposed;
      String newRole = role;
      boolean newFixed = fixed;
      String[] range = {low, high};
      return study -> {
        Study changed = newRole.equals(before.role) ? study : study.withRole(before.feature, newRole);
        changed = newFixed == before.fixed ? changed : changed.withFixed(before.feature, newFixed);
        boolean sameRange = range[0].equals(before.low) && range[1].equals(before.high);
        return sameRange ? changed : changed.withRange(before.feature, range[0], range[1]);
      };
    }

    boolean startsAs(Assessment other) {
      return proposed.role.equals(other.role) && proposed.fixed == other.fixed && proposed.low.equals(other.low)
          && proposed.high.equals(other.high);
    }

    String lever() {
      return !role.equals(proposed.role) ? "" : proposed.assumed ? "assumed" : proposed.lever ? "yes" : "no";
    }
  }

  private final Map<String, Entry> known = new HashMap<>();
  private final JTextArea reason = Widgets.paragraph("", Widgets.INK);
  private final Grid<Entry> roles = new Grid<Entry>("roles")
      .choice("Role", ROLES, entry -> entry.role, (entry, role) -> entry.role = role)
      .text("Feature", 340, entry -> entry.proposed.feature)
      .text("Lever", 95, Entry::lever)
      .text("Reason", 320, entry -> entry.proposed.reason)
      .tick("Fixed", entry -> entry.fixed, (entry, on) -> entry.fixed = on)
      .input("Lowest", entry -> entry.low, (entry, text) -> entry.low = text)
      .input("Highest", entry -> entry.high, (entry, text) -> entry.high = text);
  private final JComponent panel = Widgets.stack(
      Widgets.paragraph("Explanations change only levers: decisions, people and timings. A fact is a cause that "
          + "nobody sets; hindsight and ids are left out. Click a role to correct it. Tick Fixed to leave a lever "
          + "alone, or keep it within a range such as 2d to 10d.", Widgets.INK),
      roles.searchable(),
      reason);

  RolesPage() {
    reason.setRows(2);
    roles.onSelection(entry -> reason.setText(entry.proposed.feature + ": " + entry.proposed.reason));
  }

  @Override
  public String title() {
    return "Roles";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    Listing<Assessment> assessed = study.levers();
    return () -> {
      reason.setText("");
      roles.show(assessed.items.stream().map(this::entry).collect(Collectors.toList()));
    };
  }

  private Entry entry(Assessment assessed) {
    Entry entry = known.computeIfAbsent(assessed.feature, name -> new Entry());
    if (entry.proposed == null || !entry.startsAs(assessed)) {
      entry.role = assessed.role;
      entry.fixed = assessed.fixed;
      entry.low = assessed.low;
      entry.high = assessed.high;
    }
    entry.proposed = assessed;
    return entry;
  }

  @Override
  public UnaryOperator<Study> entered() {
    List<UnaryOperator<Study>> changes = roles.items().stream().map(Entry::change).collect(Collectors.toList());
    return study -> {
      Study changed = study;
      for (UnaryOperator<Study> change : changes) {
        changed = change.apply(changed);
      }
      changed.levers(); // A role that cannot hold is refused on this page.
      return changed;
    };
  }
}
