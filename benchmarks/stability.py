"""Does advice on the real logs survive another seed?

    python -m benchmarks.stability

`kept` is the share of the `reached` top explanations that each other seed lists too, changing the same features
in the same way (amounts in the same direction), with a chance of 75% or more.
"""

from itertools import permutations

import numpy as np

from benchmarks.evidence_logs import LOGS, parquet, parser, some_missed
from benchmarks.printing import print_table
from counterflow import Study

SEEDS = (0, 1, 2)
STILL_LIKELY = 0.75


def plan(explanation):
    def way(change):
        amount = all(isinstance(change[end], int | float) for end in ("from", "to"))
        return np.sign(change["to"] - change["from"]) if amount else change["to"]

    return {name: way(change) for name, change in explanation["changes"].items()}


def is_kept(result, other):
    top = plan(result["explanations"][0])
    return any(plan(each) == top and each["probability"] >= STILL_LIKELY for each in other["explanations"])


def answers(study, cases):
    ids = some_missed(study, cases)
    return [study.replace(seed=seed).explain(ids).to_dict()["results"] for seed in SEEDS]


def figures(by_seed):
    kept = [
        is_kept(result, other)
        for own, others in permutations(by_seed, 2)
        for result, other in zip(own, others, strict=True)
        if result["status"] == "reached"
    ]
    reached = (np.mean([each["status"] == "reached" for each in own]) for own in by_seed)
    shares = " / ".join(f"{share:.2f}" for share in reached)
    return {"reached, by seed": shares, "compared": len(kept), "kept": np.mean(kept) if kept else np.nan}


def main():
    asked, rows = parser(__doc__).parse_args(), []
    for name in asked.logs:
        log = Study(parquet(name, asked.cache))
        for target, goal in LOGS[name].questions:
            by_seed = answers(log.replace(target=target, goal=goal), asked.cases)
            rows.append({"log": name, "target": target, **figures(by_seed)})
    judged = [row for row in rows if row["compared"]]
    pooled = np.average([row["kept"] for row in judged], weights=[row["compared"] for row in judged])
    print_table("Advice under other seeds", [*rows, {"log": "**pooled**", "kept": pooled}])


if __name__ == "__main__":
    main()
