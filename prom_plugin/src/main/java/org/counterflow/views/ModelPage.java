package org.counterflow.views;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JTextField;
import org.counterflow.Study;

/** A learned, given or correlational model, and how sure explanations must be. */
final class ModelPage implements Page {
  private static final int LEARNED = 0;
  private static final int GIVEN = 1;
  private static final String[] PREDICTORS = {"", "", "tree", "lwl", "network"};

  private final JComboBox<String> kind = Widgets.choice(Arrays.asList(
      "Learn a causal model from the log",
      "Use given equations",
      "Correlational: a decision tree",
      "Correlational: locally weighted learning",
      "Correlational: a neural network"));
  private final JTextField knowledge = Form.field("knowledge", "");
  private final JTextField equations = Form.field("equations", "");
  private final JTextField confidence = Form.field("confidence", "0.9");
  private final JTextField count = Form.field("k", "8");
  private final JComponent knowledgeRow = Form.browsable(knowledge);
  private final JComponent equationsRow = Form.browsable(equations);
  private final JComponent panel = Widgets.stack(new Form()
      .add("Model", kind, "A correlational model is for comparison: acting on its explanations may change nothing.")
      .add("Knowledge", knowledgeRow, "Optional: a file of required and forbidden edges, in Tetrad's format.")
      .add("Equations", equationsRow, "A file with one equation per line, such as  y = 5 * x + noise.")
      .add("Confidence", confidence, "The chance with which an explanation must meet the goal.")
      .add("Explanations", count, "The most to list for a case.")
      .component(), Widgets.row(), null);

  ModelPage() {
    kind.setName("kind");
    kind.addActionListener(event -> enableFiles());
    enableFiles();
  }

  private void enableFiles() {
    Arrays.stream(knowledgeRow.getComponents()).forEach(part -> part.setEnabled(kind.getSelectedIndex() == LEARNED));
    Arrays.stream(equationsRow.getComponents()).forEach(part -> part.setEnabled(kind.getSelectedIndex() == GIVEN));
  }

  @Override
  public String title() {
    return "Model";
  }

  @Override
  public JComponent component() {
    return panel;
  }

  @Override
  public Runnable prepare(Study study) {
    return () -> { };
  }

  @Override
  public UnaryOperator<Study> entered() {
    String known = knowledge.isEnabled() ? knowledge.getText().trim() : "";
    String given = equations.isEnabled() ? equations.getText().trim() : "";
    if (equations.isEnabled() && given.isEmpty()) {
      throw new Wizard.Incomplete("Choose the file that holds the equations.");
    }
    String predictor = PREDICTORS[kind.getSelectedIndex()];
    String chance = confidence.getText().trim();
    String most = count.getText().trim();
    return study -> {
      Study complete = study.with("knowledge", known).with("equations", given).with("predictor", predictor)
          .with("confidence", chance).with("k", most);
      // A bad file or range is refused while the wizard is still open.
      complete.missed().items.stream().findFirst().ifPresent(complete::explain);
      return complete;
    };
  }
}
