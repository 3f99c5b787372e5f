package org.counterflow.views;

import java.awt.Color;
import java.awt.Font;
import java.awt.event.ComponentAdapter;
import java.awt.event.ComponentEvent;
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
  private static final int USUAL_WIDTH = 900;

  private final JTextPane pane = Widgets.padded(Widgets.plain(new JTextPane()));
  private final JComponent panel = Widgets.scrolling(pane);
  private List<Line> lines = Collections.emptyList();

  DocumentPane(String name) {
    pane.setName(name);
    pane.setEditable(false);
    pane.setBackground(Color.WHITE);
    ((DefaultCaret) pane.getCaret()).setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
    panel.addComponentListener(new ComponentAdapter() {
      @Override
      public void componentResized(ComponentEvent event) {
        layOut();
      }
    });
  }

  JComponent component() {
    return panel;
  }

  void show(Document document) {
    lines = document == null ? Collections.emptyList() : document.lines;
    layOut();
    pane.setCaretPosition(0);
  }

  private void layOut() {
    StyledDocument text = new DefaultStyledDocument();
    Columns columns = null;
    for (int at = 0; at < lines.size(); at++) {
      Line line = lines.get(at);
      SimpleAttributeSet style = style(line.kind, at == 0);
      if (line.kind == Kind.HEADER) {
        int room = panel.getWidth() > 0 ? panel.getWidth() - 2 * INDENT : USUAL_WIDTH;
        columns = new Columns(lines.subList(at, lines.size()), pane.getFontMetrics(Widgets.FONT), room);
      }
      if (line.kind == Kind.HEADER || line.kind == Kind.ROW) {
        StyleConstants.setTabSet(style, columns.stops());
        for (String part : columns.lines(line)) {
          append(text, part, style);
          StyleConstants.setSpaceAbove(style, 0);
        }
      } else {
        append(text, String.join("\t", line.cells), style);
      }
    }
    pane.setStyledDocument(text);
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
    StyleConstants.setSpaceAbove(style, first ? 0 : kind == Kind.HEADING ? 18 : kind == Kind.ROW ? 4 : 8);
    if (kind == Kind.ITEM) {
      StyleConstants.setLeftIndent(style, INDENT);
      StyleConstants.setFirstLineIndent(style, -INDENT);
      StyleConstants.setTabSet(style, new TabSet(new TabStop[] {new TabStop(0)}));
    }
    return style;
  }
}
