import java.nio.file.Paths;
import org.counterflow.Answer;
import org.counterflow.Engine;
import org.counterflow.EngineException;
import org.counterflow.Study;

/** Explains one case of a log. It runs unchanged under {@code java} and under JPype; docs/java.md shows how. */
public final class ExplainCase {
  private ExplainCase() { }

  /** Takes a log, a target, a goal and a case's id. */
  public static void main(String[] args) {
    if (args.length != 4) {
      System.err.println("Usage: ExplainCase LOG TARGET GOAL CASE");
      System.exit(2);
    }
    try (Engine engine = Engine.start()) {
      Study study = engine.open(Paths.get(args[0])).with("target", args[1]).with("goal", args[2]);
      for (Answer answer : study.explain(args[3])) {
        System.out.println(answer);
      }
    } catch (EngineException error) {
      System.err.println(error.getMessage());
      System.exit(2);
    }
  }
}
