"""How far a model deserves trust: its fit to cases that it has not seen, and what its errors depend on."""

from collections.abc import Iterator

import numpy as np

from counterflow import progress
from counterflow.features.table import Cell, Column, SituationTable
from counterflow.model.causal_model import CausalModel
from counterflow.model.mechanisms.contract import Seen
from counterflow.model.mechanisms.given import Given
from counterflow.model.mechanisms.ladder import draft
from counterflow.model.mechanisms.sample import Sample
from counterflow.model.mechanisms.streams import Draws, generator, situation_keys
from counterflow.model.mechanisms.threads import single_threaded
from counterflow.questions.effects import effects
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.model_summary import MechanismSummary, ModelSummary
from counterflow.questions.together import Together
from counterflow.replay.replayer import Replayer
from counterflow.values import Floats, Ints, Kind

_ROWS = 4000
_DRAWS = 64
_FEW_CASES, _FEW_OF_A_KIND = 300, 30
_MOST_FINDINGS = 10


@single_threaded()
def summarise(inquiry: Inquiry) -> ModelSummary:
    model, table = inquiry.fit.model, inquiry.fit.learned_table
    sample = Sample(table, model.seed, most_rows=_ROWS)
    held = sample.blocks % 4 == 3
    training, test = Sample(sample.table.take(~held), model.seed), sample.table.take(held)
    mechanisms, findings = [], list[str]()
    for done, (name, mechanism) in enumerate(model.mechanisms.items()):
        progress.report("Checking the model", done, len(model.mechanisms))
        parents = model.parents(name)
        rows = test[name].observed & np.all([test[p].cells != Cell.UNRECORDED for p in parents], axis=0)
        fit = None
        if rows.sum() >= 10 and training.table[name].observed.any():
            unseen = test.take(rows)
            draws = _held_out(model, name, training, unseen)
            fit = _explained(unseen[name], draws) if parents else None
            findings += _dependences(model, name, unseen, draws)
        form, equation = mechanism.describe(
            name, {n: column.feature.scale for n, column in table.columns.items()}
        )
        if not parents:
            form, equation = form if form == "given" else "no parents", f"{name} = noise"
        mechanisms.append(MechanismSummary(table[name].feature, equation, form, fit))
    if len(findings) > _MOST_FINDINGS:
        findings[_MOST_FINDINGS:] = [
            f"There are {len(findings) - _MOST_FINDINGS} more findings of these kinds."
        ]
    checks = (*([] if model.exact else _scarcities(sample)), *findings)
    predictor, levers = inquiry.question.predictor, [lever.name for lever in inquiry.question.levers]
    as_asked = Sample(inquiry.table, model.seed, most_rows=_ROWS).table
    if inquiry.fit.correlational:
        predictor = Together(Replayer(model), inquiry.fit.choices)
    return ModelSummary(
        model.rows, model.members, tuple(mechanisms), effects(predictor, as_asked, levers), checks
    )


def _held_out(model: CausalModel, name: str, training: Sample, test: SituationTable) -> Floats:
    """Draws of the feature for cases that its mechanism was fitted without, as (draws, cases)."""
    mechanism = model.mechanisms[name]
    if not isinstance(mechanism, Given):
        mechanism = draft(training, name, model.parents(name), rough=True).build(np.arange(1))
    world = {other: column.values[None, None] for other, column in test.columns.items()}
    draws = Draws(model.seed, situation_keys(test), _DRAWS, 1, name)
    return mechanism.abduct(world, Seen.nothing(len(test)), draws).value[:, 0]


def _explained(column: Column, draws: Floats) -> float | None:
    """R squared; for other values than numbers, its counterpart by the Brier score."""
    values = column.values
    if not column.feature.scale.numeric:
        levels = np.unique(values)[:200, None]
        values, draws = values == levels, draws[:, None] == levels
    total = np.square(values - values.mean(-1, keepdims=True)).sum()
    return max(0.0, float(1 - np.nansum(np.square(values - draws.mean(0))) / total)) if total else None


def _dependences(model: CausalModel, name: str, test: SituationTable, draws: Floats) -> Iterator[str]:
    """If the mechanism is right, an observed value's rank among its draws is uniform whatever came before."""
    column, parents = test[name], model.parents(name)
    if column.feature.scale.kind is Kind.CATEGORY:
        return
    jitter = generator(model.seed, "ranks").random(len(test))
    rank = ((draws < column.values).sum(0) + jitter * ((draws == column.values).sum(0) + 1)) / (
        len(draws) + 1
    )
    if (draws == draws[0]).all():
        return
    order = list(model.mechanisms)
    for other in dict.fromkeys([*parents, *order[: order.index(name)]]):
        groups = _groups(test[other])
        if other not in parents:
            if _differs(rank, groups):
                yield (
                    f"The model makes '{name}' independent of '{other}' given its parents, but the data does not. "
                    "An edge may be missing, or they may share a cause."
                )
        elif _differs(rank, groups):
            yield f"The errors of '{name}' depend on its parent '{other}': the equation misses part of that effect."
        elif _differs(np.abs(rank - 0.5), groups):
            yield (
                f"The spread of the errors of '{name}' depends on its parent '{other}', "
                "so answers for single cases are less sure than they seem."
            )


def _groups(column: Column) -> Ints:
    values = np.nan_to_num(column.values, nan=-np.inf)
    if column.feature.scale.numeric:
        return np.searchsorted(np.quantile(values, [0.2, 0.4, 0.6, 0.8], method="lower"), values)
    return np.unique(values, return_inverse=True)[1]


def _differs(values: Floats, groups: Ints) -> bool:
    """Whether the groups' means differ far beyond chance, and by enough to matter."""
    sizes = np.bincount(groups)
    between = (
        np.square(np.bincount(groups, values - values.mean())) / np.maximum(sizes, 1)
    ).sum() / values.var()
    free = np.count_nonzero(sizes) - 1
    return bool(between > free + 6 * np.sqrt(2 * free) + 6 + 0.01 * len(values))


def _scarcities(sample: Sample) -> Iterator[str]:
    if sample.clusters < _FEW_CASES:
        yield (
            f"Independent cases or batches to learn from: only {sample.clusters}. "
            "Weak causes will be missed, and probabilities are lower for it."
        )
    target = sample.table[sample.table.target]
    levels, counts = np.unique(target.values, return_counts=True)
    if not target.feature.scale.numeric and counts.min() < _FEW_OF_A_KIND:
        value = target.feature.scale.format(levels[counts.argmin()])
        yield f"Only {counts.min()} cases have the outcome '{value}': too few to learn much of what leads to it."
