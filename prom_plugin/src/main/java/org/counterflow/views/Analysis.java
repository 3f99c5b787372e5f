package org.counterflow.views;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.counterflow.Answer;
import org.counterflow.Study;

/** What the plugin puts in ProM's workspace. It keeps the edits that its view makes. */
public final class Analysis {
  private final Object source;
  private final Path net;
  private final List<Answer> answers;
  private volatile Study study;

  /**
   * Holds a study.
   *
   * @param source the log as the host has it
   * @param net the scratch file of a Petri net from the workspace that the study uses, or null
   * @param answers what a script asked for; none after the wizard
   */
  public Analysis(Study study, Object source, Path net, List<Answer> answers) {
    replace(study);
    this.source = source;
    this.net = net;
    this.answers = Collections.unmodifiableList(answers);
  }

  /** Writes a net's PNML to a file that lasts as long as this JVM. */
  public static Path scratchNet(String pnml) throws IOException {
    Path file = Files.createTempFile("counterflow", ".pnml");
    file.toFile().deleteOnExit();
    // ProM declares Latin-1, which cannot hold every label. Without a declaration, XML is UTF-8.
    return Files.write(file, pnml.replaceFirst("^\\s*<\\?xml[^>]*>", "").getBytes(StandardCharsets.UTF_8));
  }

  /** Returns the study, for further questions. */
  public Study study() {
    return study;
  }

  /** Returns the log as the host has it. */
  public Object source() {
    return source;
  }

  /** Returns the answers that a script asked for. */
  public List<Answer> answers() {
    return answers;
  }

  void replace(Study revised) {
    study = revised.watchedBy((stage, done, total) -> { }); // The run that made it is over.
  }

  Study opened(Study watched, Path file) {
    return opened(watched, file, net == null ? "" : net.toString());
  }

  /** The settings of a study file, and the net from the workspace unless the file names another. */
  static Study opened(Study study, Path file, String net) {
    Study opened = study.withSettings(file);
    return opened.setting("net").value.isEmpty() ? opened.with("net", net) : opened;
  }

  /** A study file outlives ProM, so its net is saved beside it, under a name that no other file has. */
  void export(Study watched, Study.Output output, Path file) {
    if (output != Study.Output.STUDY || net == null) {
      watched.save(output, file);
      return;
    }
    try {
      Path copy = Files.createTempFile(file.toAbsolutePath().getParent(), "net-", ".pnml");
      Files.copy(net, copy, StandardCopyOption.REPLACE_EXISTING);
      watched.with("net", copy.toString()).save(output, file);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Returns each case's id and sentences, or the study file's text if no case was explained. */
  @Override
  public String toString() {
    return answers.isEmpty()
        ? study.settings()
        : answers.stream().map(Answer::toString).collect(Collectors.joining("\n\n"));
  }
}
