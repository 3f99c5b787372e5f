package org.counterflow.views;

import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import org.counterflow.Feature;
import org.counterflow.Listing;
import org.counterflow.Study;

/** The target and the goal. */
final class GoalPage implements Page {
  private final JTextArea summary = Widgets.paragraph("", Widgets.INK);
  private final JTextField target = Form.field("target", "duration()");
  private final JTextField goal = Form.field("goal", "");
  private final Grid<Feature> offers = new Grid<Feature>("targets")
      .text("Feature", 420, offer -> offer.name)
      .text("Kind", 90, offer -> offer.kind)
      .text("Example", 200, offer -> offer.example);
  private final JComponent panel = Widgets.stack(summary, offers.searchable(), new Form()
      .add("Target", target, "What went badly. Pick it above, or type a name such as between(Order, Payment).")
      .add("Goal", goal, "What would have been good:  <= 5d,  > 3,  == true,  != rejected,  in a,b  or  10..20.")
      .component());

  GoalPage() {
    offers.onSelection(offer -> target.setText(offer.name));
  }

  @Override
  public String title() {
    return "Target and goal";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    Listing<Feature> log = study.inspect();
    return () -> {
      summary.setText(log.headline);
      offers.show(log.items);
    };
  }

  @Override
  public UnaryOperator<Study> entered() {
    String name = target.getText().trim();
    String condition = goal.getText().trim();
    return study -> {
      Study asked = study.with("target", name).with("goal", condition);
      asked.missed(); // A goal that does not fit is refused here, and not three pages on.
      return asked;
    };
  }
}
