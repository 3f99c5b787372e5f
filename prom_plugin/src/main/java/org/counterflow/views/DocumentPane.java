package org.counterflow.views;

import java.awt.Color;
import java.awt.Font;
import java.awt.FontMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.swing.JComponent;
import javax.swing.JTextPane;
import javax.swing.text.BadLocationException;
import javax.swing.text.DefaultCaret;
import javax.swing.text.DefaultStyledDocument;
import javax.swing.text.SimpleAttributeSet;
import javax.swing.text.StyleConstants;
import javax.swing.text.StyledDocument;
import javax.swing.text.TabSet;
import javax.swing.text.TabStop;
import org.counterflow.Document;
import org.counterflow.Document.Kind;
import org.counterflow.Document.Line;

/** Shows the engine's documents as styled plain text, which can be copied. Tables are laid out with tab stops. */
final class DocumentPane {
  private static final int INDENT = 24;

  private final JTextPane pane = Widgets.padded(Widgets.plain(new JTextPane()));
  private final JComponent panel = Widgets.scrolling(pane);

  DocumentPane(String name) {
    pane.setName(name);
    pane.setEditable(false);
    pane.setBackground(Color.WHITE);
    ((DefaultCaret) pane.getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
  }

  JComponent component() {
    return panel;
  }

  void show(Document document) {
    List<Line> lines = document == null ? Collections.emptyList() : document.lines;
    StyledDocument text = new DefaultStyledDocument();
    List<TabStop> columns = Collections.emptyList();
    for (int at = 0; at < lines.size(); at++) {
      Line line = lines.get(at);
      columns = line.kind == Kind.HEADER ? columns(lines.subList(at, lines.size())) : columns;
      SimpleAttributeSet style = style(line.kind, at == 0);
      boolean tabular = line.kind == Kind.HEADER || line.kind == Kind.ROW;
      if (tabular) {
        StyleConstants.setTabSet(style, new TabSet(columns.toArray(new TabStop[0])));
      }
      append(text, (tabular ? "\t" : "") + String.join("\t", line.cells), style);
    }
    pane.setStyledDocument(text);
    pane.setCaretPosition(0);
  }

  private static void append(StyledDocument text, String line, SimpleAttributeSet style) {
    int start = text.getLength();
    try {
      text.insertString(start, line + "\n", style);
    } catch (BadLocationException impossible) {
      throw new IllegalStateException(impossible);
    }
    text.setParagraphAttributes(start, line.length(), style, true);
  }

  private static SimpleAttributeSet style(Kind kind, boolean first) {
    SimpleAttributeSet style = new SimpleAttributeSet();
    StyleConstants.setFontFamily(style, kind == Kind.CODE ? Font.MONOSPACED : Font.SANS_SERIF);
    StyleConstants.setFontSize(style, Widgets.FONT.getSize() + (kind == Kind.HEADING ? 1 : 0));
    StyleConstants.setBold(style, kind == Kind.HEADING);
    StyleConstants.setForeground(style, kind == Kind.ASIDE || kind == Kind.HEADER ? Widgets.MUTED : Widgets.INK);
    StyleConstants.setSpaceAbove(style, first ? 0 : kind == Kind.HEADING ? 18 : kind == Kind.ROW ? 3 : 8);
    if (kind == Kind.ITEM) {
      StyleConstants.setLeftIndent(style, INDENT);
      StyleConstants.setFirstLineIndent(style, -INDENT);
      StyleConstants.setTabSet(style, new TabSet(new TabStop[] {new TabStop(0)}));
    }
    return style;
  }

  /** For the table that these lines begin with. */
  private List<TabStop> columns(List<Line> lines) {
    FontMetrics font = pane.getFontMetrics(Widgets.FONT);
    Line header = lines.get(0);
    List<TabStop> stops = new ArrayList<>();
    int left = Widgets.GAP;
    for (int column = 0; column < header.cells.size(); column++) {
      int width = 0;
      for (int row = 0; row < lines.size() && (row == 0 || lines.get(row).kind == Kind.ROW); row++) {
        width = Math.max(width, font.stringWidth(lines.get(row).cells.get(column)));
      }
      boolean right = header.numeric.get(column);
      stops.add(new TabStop(right ? left + width : left, right ? TabStop.ALIGN_RIGHT : TabStop.ALIGN_LEFT, 0));
      left += width + INDENT;
    }
    return stops;
  }
}
