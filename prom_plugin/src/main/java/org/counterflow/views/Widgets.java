package org.counterflow.views;

import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.FlowLayout;
import java.awt.Font;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.util.Collection;
import javax.swing.BorderFactory;
import javax.swing.DefaultComboBoxModel;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JMenuItem;
import javax.swing.JPanel;
import javax.swing.JPopupMenu;
import javax.swing.JScrollPane;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.Scrollable;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;
import javax.swing.text.DefaultCaret;

/** Swing components in one style, which show every name as text although Swing would render one in HTML. */
final class Widgets {
  static final Color INK = new Color(0x22272E);
  static final Color MUTED = new Color(0x59636E);
  static final Color LINE = new Color(0xD1D9E0);
  static final Color ACCENT = new Color(0x1F62B0);
  static final Color PALE = new Color(0xE3EEFA);
  static final Color BAD = new Color(0xB42318);
  static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);
  static final int GAP = 8;

  private Widgets() { }

  static <T extends JComponent> T plain(T component) {
    component.putClientProperty("html.disable", Boolean.TRUE);
    component.setFont(FONT);
    return component;
  }

  static JLabel label(String text) {
    JLabel label = plain(new JLabel());
    label.setForeground(INK);
    label.setText(text);
    return label;
  }

  static JLabel heading(String text) {
    JLabel label = label(text);
    label.setFont(FONT.deriveFont(Font.BOLD));
    return label;
  }

  /** Wrapped text that can be selected and copied. */
  static JTextArea paragraph(String text, Color colour) {
    JTextArea area = plain(new JTextArea());
    ((DefaultCaret) area.getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
    area.setText(text);
    area.setEditable(false);
    area.setLineWrap(true);
    area.setWrapStyleWord(true);
    area.setForeground(colour);
    area.setBackground(Color.WHITE);
    return area;
  }

  static JButton button(String text, Runnable action) {
    JButton button = plain(new JButton());
    button.setText(text);
    button.addActionListener(event -> action.run());
    return button;
  }

  static JMenuItem item(String text, Runnable action) {
    JMenuItem item = plain(new JMenuItem(text));
    item.addActionListener(event -> action.run());
    return item;
  }

  /** A button that drops a menu. */
  static JButton menu(String text, JMenuItem... items) {
    JPopupMenu menu = new JPopupMenu();
    for (JMenuItem item : items) {
      menu.add(item);
    }
    JButton button = plain(new JButton(text + " \u25be"));
    button.setComponentPopupMenu(menu);
    button.addActionListener(event -> menu.show(button, 0, button.getHeight()));
    return button;
  }

  static void onEdit(JTextField field, Runnable action) {
    field.getDocument().addDocumentListener(new DocumentListener() {
      @Override
      public void insertUpdate(DocumentEvent event) {
        action.run();
      }

      @Override
      public void removeUpdate(DocumentEvent event) {
        action.run();
      }

      @Override
      public void changedUpdate(DocumentEvent event) {
        action.run();
      }
    });
  }

  static JComboBox<String> choice(Collection<String> options) {
    JComboBox<String> box = plain(new JComboBox<>(options.toArray(new String[0])));
    box.setRenderer(plain(new DefaultListCellRenderer()));
    box.setPrototypeDisplayValue("a feature's name, of a usual length");
    box.setMaximumRowCount(16);
    return box;
  }

  static void offer(JComboBox<String> box, Collection<String> options) {
    box.setModel(new DefaultComboBoxModel<>(options.toArray(new String[0])));
  }

  static JPanel row(Component... parts) {
    JPanel panel = new JPanel(new FlowLayout(FlowLayout.LEADING, GAP / 2, 0));
    panel.setBackground(Color.WHITE);
    for (Component part : parts) {
      panel.add(part);
    }
    return panel;
  }

  /** The middle takes the spare room; the others may be null. */
  static JPanel stack(Component top, Component middle, Component bottom) {
    return bordered(middle, top, BorderLayout.NORTH, bottom, BorderLayout.SOUTH);
  }

  static JPanel beside(Component left, Component middle, Component right) {
    return bordered(middle, left, BorderLayout.WEST, right, BorderLayout.EAST);
  }

  private static JPanel bordered(Component middle, Component first, String before, Component last, String after) {
    JPanel panel = new JPanel(new BorderLayout(GAP, GAP));
    panel.setBackground(Color.WHITE);
    panel.add(middle);
    if (first != null) {
      panel.add(first, before);
    }
    if (last != null) {
      panel.add(last, after);
    }
    return panel;
  }

  static <T extends JComponent> T padded(T component) {
    component.setBorder(BorderFactory.createEmptyBorder(GAP, GAP, GAP, GAP));
    return component;
  }

  static JScrollPane scrolling(Component view) {
    JScrollPane pane = new JScrollPane(view);
    pane.setBorder(BorderFactory.createLineBorder(LINE));
    pane.getViewport().setBackground(Color.WHITE);
    pane.getVerticalScrollBar().setUnitIncrement(2 * GAP);
    pane.getHorizontalScrollBar().setUnitIncrement(2 * GAP);
    return pane;
  }

  /** Scrolls down only: the view is as wide as the pane. */
  static JScrollPane scrollingDown(Component view) {
    JPanel column = new Column();
    column.add(view, BorderLayout.NORTH);
    return scrolling(padded(column));
  }

  @SuppressWarnings("serial")
  private static final class Column extends JPanel implements Scrollable {
    Column() {
      super(new BorderLayout());
      setBackground(Color.WHITE);
    }

    @Override
    public Dimension getPreferredScrollableViewportSize() {
      return getPreferredSize();
    }

    @Override
    public int getScrollableUnitIncrement(Rectangle visible, int orientation, int direction) {
      return 2 * GAP;
    }

    @Override
    public int getScrollableBlockIncrement(Rectangle visible, int orientation, int direction) {
      return visible.height;
    }

    @Override
    public boolean getScrollableTracksViewportWidth() {
      return true;
    }

    @Override
    public boolean getScrollableTracksViewportHeight() {
      return false;
    }
  }

  /** The first part gets `share` of the room, whatever the parts would like. */
  static JSplitPane split(int orientation, double share, JComponent first, JComponent second) {
    first.setMinimumSize(new Dimension());
    first.setPreferredSize(new Dimension());
    second.setMinimumSize(new Dimension());
    second.setPreferredSize(new Dimension());
    JSplitPane pane = new JSplitPane(orientation, true, first, second);
    pane.setResizeWeight(share);
    pane.setBorder(null);
    pane.setDividerSize(GAP / 2);
    return pane;
  }

  static Graphics2D smooth(Graphics graphics) {
    Graphics2D pen = (Graphics2D) graphics.create();
    pen.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    pen.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
    pen.setFont(FONT);
    return pen;
  }
}
