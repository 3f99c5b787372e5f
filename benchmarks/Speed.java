import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import org.counterflow.Engine;
import org.counterflow.Study;

/** The Java side of speed.py. Its arguments are a task, a log, a study file, a case, a lever and an output file. */
public final class Speed {
  public static void main(String[] arguments) {
    try (Engine engine = Engine.start()) {
      Study study = engine.open(Paths.get(arguments[1])).withSettings(Paths.get(arguments[2]));
      String caseId = arguments[3];
      String lever = arguments[4];
      switch (arguments[0]) {
        case "inspect":
          study.inspect();
          break;
        case "table":
          study.save(Study.Output.TABLE, Paths.get(arguments[5]));
          break;
        case "recommend":
          study.recommend("sfvpr");
          break;
        case "learn":
          study.model();
          break;
        case "explain":
          study.explain(caseId);
          break;
        case "explain --all":
          study.explain();
          break;
        case "what-if":
          study.whatIf(caseId, Collections.singletonMap(lever, "9"));
          break;
        case "what-if latency":
          System.out.println(medianWhatIf(study, caseId, lever));
          break;
        default:
          throw new IllegalArgumentException("There is no task " + arguments[0]);
      }
    }
  }

  private static double medianWhatIf(Study study, String caseId, String lever) {
    double[] seconds = new double[51];
    for (int i = 0; i < seconds.length; i++) {
      long started = System.nanoTime();
      study.whatIf(caseId, Collections.singletonMap(lever, String.valueOf(i % 12)));
      seconds[i] = (System.nanoTime() - started) / 1e9;
    }
    Arrays.sort(seconds);
    return seconds[seconds.length / 2];
  }
}
