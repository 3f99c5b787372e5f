package org.counterflow.views;

import java.awt.Color;
import java.awt.GridBagConstraints;
import java.awt.GridBagLayout;
import java.awt.Insets;
import javax.swing.JComponent;
import javax.swing.JFileChooser;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JTextField;

/** Labelled fields, each with a hint under it. */
final class Form {
  private final JPanel panel = new JPanel(new GridBagLayout());
  private int rows;

  Form() {
    panel.setBackground(Color.WHITE);
  }

  static JTextField field(String name, String text) {
    JTextField field = Widgets.plain(new JTextField(text));
    field.setName(name);
    return field;
  }

  static JComponent browsable(JTextField path) {
    return Widgets.beside(null, path, Widgets.button("Browse\u2026", () -> {
      JFileChooser chooser = new JFileChooser(path.getText());
      if (chooser.showOpenDialog(path) == JFileChooser.APPROVE_OPTION) {
        path.setText(chooser.getSelectedFile().getPath());
      }
    }));
  }

  Form add(String label, JComponent field, String hint) {
    JLabel advice = Widgets.label(hint);
    advice.setForeground(Widgets.MUTED);
    place(Widgets.heading(label), 0, 0);
    place(field, 1, 0);
    rows++;
    place(advice, 1, Widgets.GAP);
    rows++;
    return this;
  }

  private void place(JComponent part, int column, int below) {
    GridBagConstraints cell = new GridBagConstraints();
    cell.gridx = column;
    cell.gridy = rows;
    cell.weightx = column;
    cell.fill = GridBagConstraints.HORIZONTAL;
    cell.insets = new Insets(2, column * Widgets.GAP, below, 0);
    panel.add(part, cell);
  }

  JComponent component() {
    return panel;
  }
}
