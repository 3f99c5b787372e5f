package org.counterflow.setup;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Pythons on this computer that can run the engine. */
public final class Pythons {
  /** What to tell a user who has none. */
  public static final String WHERE_TO_GET = "Install Python 3.11 or later from https://www.python.org/downloads/";

  /** The usual Python comes first, as the newest may not have the engine's libraries yet. */
  private static final List<String> NAMES = Arrays.asList(
      "python3", "python", "python.exe", "py.exe", "python3.13", "python3.12", "python3.11", "python3.14");
  private static final String PROBE = "import sys; sys.exit(0 if sys.version_info >= (3, 11) and sys.maxsize > 2**32 "
      + "else 'It is Python %d.%d, %d-bit.' % (sys.version_info[:2] + (sys.maxsize.bit_length() + 1,)))";

  private Pythons() { }

  /** Returns the first suitable Python in those folders. */
  public static Optional<String> find(List<File> folders) {
    return NAMES.stream().flatMap(name -> folders.stream().map(folder -> new File(folder, name)))
        .filter(File::isFile).map(File::getPath).filter(python -> !objection(python).isPresent()).findFirst();
  }

  /** Returns the PATH, and then where installers put a Python without adding it there. */
  public static List<File> usualFolders() {
    String home = System.getProperty("user.home");
    List<File> folders = new ArrayList<>();
    Stream.of(System.getenv().getOrDefault("PATH", System.getenv("Path") + "").split(File.pathSeparator))
        .map(File::new).filter(File::isAbsolute).forEach(folders::add);
    folders.addAll(versions(new File(home, "AppData/Local/Programs/Python"), ""));
    folders.addAll(versions(new File("/Library/Frameworks/Python.framework/Versions"), "bin"));
    Stream.of("/opt/homebrew/bin", "/usr/local/bin").map(File::new).forEach(folders::add);
    for (String conda : Arrays.asList("miniforge3", "miniconda3", "anaconda3")) {
      folders.addAll(Arrays.asList(new File(home, conda), new File(home, conda + "/bin")));
    }
    return folders;
  }

  private static List<File> versions(File parent, String within) {
    return Stream.of(Optional.ofNullable(parent.listFiles()).orElse(new File[0])).sorted(Comparator.reverseOrder())
        .map(version -> new File(version, within)).collect(Collectors.toList());
  }

  /** Says why a program cannot run the engine, if it cannot. */
  static Optional<String> objection(String python) {
    return failure(python, PROBE);
  }

  static Optional<String> failure(String python, String program) {
    try {
      Path log = Files.createTempFile("counterflow", ".log");
      try {
        Command.run(log, line -> { }, python, "-c", program);
      } finally {
        log.toFile().delete();
      }
      return Optional.empty();
    } catch (IOException failed) {
      return Optional.of(failed.getMessage());
    }
  }
}
