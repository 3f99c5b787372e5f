"""`counterflow check` on the real logs, for each owner's first two questions.

    python -m benchmarks.evidence_check --cases 100

`error` is the calibration error of the predictions. The last columns count the common pieces of advice by verdict.
"""

from collections import Counter

from benchmarks.evidence_logs import LOGS, parquet, parser
from benchmarks.printing import print_table
from counterflow import Study


def figures(study):
    found = study.check().to_dict()
    pieces = Counter(each["verdict"] for each in found["advice"])
    return {
        "verdict": found["verdict"],
        "predictions": found["predictions"]["verdict"],
        "error": found["predictions"]["error"],
        **{verdict: pieces[verdict] for verdict in ("held", "partly", "failed", "unclear")},
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--questions", type=int, default=2, help="of each log")
    asked, rows = arguments.parse_args(), []
    for name in asked.logs:
        log = Study(parquet(name, asked.cache), sample=asked.cases)
        for target, goal in LOGS[name].questions[: asked.questions]:
            rows.append({"log": name, "target": target, **figures(log.replace(target=target, goal=goal))})
    print_table("Checks on later cases", rows)


if __name__ == "__main__":
    main()
