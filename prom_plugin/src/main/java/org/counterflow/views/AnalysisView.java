package org.counterflow.views;

import java.awt.Font;
import java.awt.GridLayout;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.swing.JComponent;
import javax.swing.JMenuItem;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;
import org.counterflow.Document;
import org.counterflow.Study;

/** An analysis in tabs, under the question, which can be changed and asked again of the loaded log. */
public final class AnalysisView {
  /** Puts something made from the study in the host's workspace. */
  public static final class Handover {
    private final String title;
    private final Function<Study, String> work;

    /** `work` runs away from Swing's thread, and returns what to tell the user. */
    public Handover(String title, Function<Study, String> work) {
      this.title = title;
      this.work = work;
    }
  }

  private final Analysis analysis;
  private final Tasks tasks = new Tasks();
  private final SettingsForm question = new SettingsForm("target", "goal", "where");
  private final JTextArea headline = Widgets.paragraph("", Widgets.INK);
  private final Tabs tabs;

  private AnalysisView(Analysis analysis) {
    this.analysis = analysis;
    headline.setName("headline");
    headline.setFont(Widgets.FONT.deriveFont(Font.BOLD));
    tabs = new Tabs(analysis, tasks);
    SummaryView summary = new SummaryView(analysis, tasks, () -> tabs.outdate("Cases"));
    CasesView cases = new CasesView(analysis, tasks);
    GraphView graph = new GraphView(analysis, tasks, edited -> revise(study -> edited));
    tabs.add("Summary", summary.component(), summary::prepare).onReopening(summary::resume);
    tabs.add("Cases", cases.component(), cases::prepare);
    addPage(new RolesPage());
    tabs.add("Graph", graph.component(), graph::prepare);
    addDocument("Equations", Study::equations);
    addDocument("Check", Study::check);
    addDocument("Notes", Study::notes);
    addPage(new SettingsPage("Settings", "Every setting of a study file. An empty one has its default."));
    tabs.begin();
  }

  /** Builds the view, which then fills itself without holding up Swing's thread. */
  public static JComponent of(Analysis analysis, List<Handover> handovers) {
    AnalysisView view = new AnalysisView(analysis);
    SwingUtilities.invokeLater(() -> view.revise(UnaryOperator.identity()));
    JComponent tally = Widgets.beside(null, view.headline, view.menus(handovers));
    JComponent top = Widgets.stack(view.questionBar(), tally, null);
    return Widgets.padded(Widgets.stack(top, view.tabs.component(), view.tasks.component()));
  }

  private void addDocument(String title, Function<Study, Document> ask) {
    DocumentPane pane = new DocumentPane(title);
    tabs.add(title, pane.component(), study -> {
      Document document = ask.apply(study);
      return () -> pane.show(document);
    });
  }

  private void addPage(Page page) {
    String noun = page.title().toLowerCase(Locale.ROOT);
    JComponent apply = Widgets.row(Widgets.button("Apply " + noun, () -> revise(page.entered())));
    tabs.add(page.title(), Widgets.stack(null, page.component(), apply), page::prepare);
  }

  private JComponent questionBar() {
    JPanel fields = Widgets.row();
    fields.setLayout(new GridLayout(1, 0, Widgets.GAP, 0));
    for (String[] named : new String[][] {{"Target", "target"}, {"Goal", "goal"}, {"Where", "where"}}) {
      JTextField field = question.field(named[1]);
      field.addActionListener(event -> askAgain());
      fields.add(Widgets.beside(Widgets.heading(named[0]), field, null));
    }
    return Widgets.beside(null, fields, Widgets.row(Widgets.button("Ask again", this::askAgain)));
  }

  private JComponent menus(List<Handover> handovers) {
    FileMenus files = new FileMenus(analysis, tasks, this::revise);
    JMenuItem[] items = handovers.stream()
        .map(each -> Widgets.item(each.title, () -> tasks.run(each.title, analysis.study(), each.work, tasks::say)))
        .toArray(JMenuItem[]::new);
    return Widgets.row(files.opening(), files.saving(), Widgets.menu("To the workspace", items));
  }

  private void askAgain() {
    Map<String, String> entries = question.entries();
    revise(study -> GoalPage.aimed(study, entries));
  }

  /** A change that is refused or cancelled leaves the analysis as it was. */
  private void revise(UnaryOperator<Study> change) {
    tasks.cancel(Tasks.BACKGROUND);
    tasks.<Runnable>run("Asking", analysis.study(), study -> {
      Study revised = change.apply(study);
      String tally = revised.tally();
      Runnable fill = question.prepare(revised);
      return () -> {
        tasks.cancel(CasesView.EXPLAINING);
        analysis.replace(revised);
        headline.setText(tally);
        fill.run();
        tabs.reload();
      };
    }, Runnable::run);
  }
}
