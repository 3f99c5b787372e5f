"""Choosing a feature's mechanism: its parents among the candidates, and the simplest form that fits."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from counterflow.features.table import Cell
from counterflow.model.mechanisms.composite import Gated, Mixture, Summed, Total
from counterflow.model.mechanisms.contract import Mechanism
from counterflow.model.mechanisms.design import PLAIN, Design, parents
from counterflow.model.mechanisms.fitting import RARE, THOROUGH
from counterflow.model.mechanisms.forms import Draft, Forms
from counterflow.model.mechanisms.long_waits import with_long_waits
from counterflow.model.mechanisms.sample import Sample
from counterflow.values import Floats, Ints, Kind, Scale

_FEW_VALUES = 12
_LEVELS, _TARGET_LEVELS = 8, 30


def draft(
    sample: Sample, name: str, candidates: Sequence[str], required: Collection[str] = (), rough: bool = False
) -> Draft:
    """A `rough` draft keeps every row, so that its score compares with that of other candidates."""
    column = sample.table[name]
    feature, values, rows = column.feature, column.values, column.observed
    wrap: Callable[[Mechanism], Mechanism] | None = None
    structural: Collection[str] = ()
    if name == sample.table.target and (parts := _parts(sample, candidates, values)):
        values = values - sum(np.fmax(sample.table[part].values, 0) for part in parts)
        values = np.round(values, 5)
        wrap, structural = lambda rest: Summed(parts, rest), parts
    elif (gate := feature.gate or "") in candidates:
        count = sample.table[gate].values
        rows, structural = rows & (count > 0), [gate]
        values = values / np.maximum(count, 1) if feature.total else values
        wrap = lambda inner: (Total if feature.total else Gated)(gate, inner)  # noqa: E731
    scale = feature.scale
    if feature.total and scale.kind is Kind.COUNT and wrap:
        scale = Scale(Kind.NUMBER)
    required = [parent for parent in required if parent not in structural]
    # How often a step is done bears on its amounts, and parts that overlap bear on the rest; else these say no more.
    # A further round must not lengthen the real ones, so the target's own time does not follow its count.
    if not (
        np.nanmin(values, initial=0) < 0
        if name == sample.table.target
        else scale.numeric and not feature.part
    ):
        candidates = [other for other in candidates if other not in structural]
    rounds = 2 if rough else THOROUGH if name == sample.table.target and not structural else 5
    while True:
        forms = Forms(
            Design(sample, rows, candidates, required, rough),
            values[rows],
            name,
            rounds,
        )
        found = _climb(forms, scale, _TARGET_LEVELS if name == sample.table.target else _LEVELS)
        if not rough and scale.numeric and (plainer := _without_proxy(forms, found, scale)):
            found, candidates = plainer[0], [other for other in candidates if other != plainer[1]]
        # Where a parent is unrecorded, its own causes would stand in for it and pass for direct ones.
        recorded = rows & np.all([sample.table[p].cells != Cell.UNRECORDED for p in found.parents], axis=0)
        if rough or not max(40, rows.sum() / 8) <= recorded.sum() < rows.sum():
            break
        rows = recorded
    if feature.wait and not rough and name != sample.table.target:
        found = with_long_waits(found, forms)
    if wrap is None:
        return found
    return replace(found, parents=found.parents | {*structural}, build=lambda m: wrap(found.build(m)))


def mixed(builders: Sequence[Callable[[Ints], Mechanism]], chosen: Ints, members: Ints) -> Mechanism:
    """Each of `members` gets the mechanism of the builder that it has chosen."""
    used = list(dict.fromkeys(chosen[members].tolist()))
    variants: tuple[Mechanism, ...] = tuple(builders[i](members[chosen[members] == i]) for i in used)
    return (
        variants[0]
        if len(used) == 1
        else Mixture(variants, np.array([used.index(i) for i in chosen[members]]))
    )


def _without_proxy(forms: Forms, found: Draft, scale: Scale) -> tuple[Draft, str] | None:
    """The draft without a parent that only mends the curve of another, few-valued one that all but fixes it."""
    design, terms = forms.design, found.pilots[0].screen.terms if len(found.pilots) == 1 else ()
    curved = parents(term for term in terms if design.price(term) > PLAIN)
    if not (
        few_valued := [name for name in curved if len(design.sample.shapes(name).ranks[0]) <= _FEW_VALUES + 1]
    ):
        return None
    values = {name: np.nan_to_num(design.values(name)) for name in found.contenders()}
    grouped = {name: np.unique(values[name], return_inverse=True) for name in few_valued}
    for (base, (levels, level)), proxy in product(grouped.items(), values):
        if not 2 < len(levels) <= _FEW_VALUES or proxy in design.required:
            continue
        own = values[proxy] - (np.bincount(level, values[proxy]) / np.bincount(level))[level]
        if base != proxy and 0 < own.var() < 0.02 * values[proxy].var():
            plainer = _climb(forms.narrowed({*design.candidates} - {proxy}), scale, _LEVELS)
            pulls = own * plainer.pilots[0].fit.residuals
            # Within a level only the proxy's own noise varies, and a true cause would show it.
            evidence = np.square(np.bincount(level, pulls)) / (np.bincount(level, np.square(pulls)) + 1e-300)
            if evidence.sum() < 2 * len(levels) + 10 and pulls.sum() ** 2 < 10 * (pulls @ pulls):
                return plainer, proxy
    return None


def _parts(sample: Sample, candidates: Sequence[str], whole: Floats) -> tuple[str, ...]:
    """The stretches of the target's time that fit into it side by side."""
    parts, rest = list[str](), whole
    stretches = {
        name: np.fmax(sample.table[name].values, 0) for name in candidates if sample.table[name].feature.part
    }
    for name in sorted(stretches, key=lambda name: -stretches[name].sum()):
        if np.maximum(stretches[name] - rest, 0).sum() <= 0.1 * stretches[name].sum():
            parts.append(name)
            rest = np.maximum(rest - stretches[name], 0)
    return tuple(parts)


def _climb(forms: Forms, scale: Scale, most_levels: int) -> Draft:
    levels = np.unique(forms.values)
    if len(levels) < 2:
        return forms.constant()
    if scale.kind is Kind.CATEGORY and len(levels) > 2:
        return forms.choice(most_levels if len(levels) <= most_levels + 1 or most_levels > _LEVELS else 3)
    if len(levels) == 2 or not scale.numeric:
        return forms.threshold()
    if scale.kind is Kind.COUNT and np.quantile(forms.values, 0.9) - levels[0] <= _FEW_VALUES:
        return _count(forms, levels)
    rungs: list[Callable[[Forms], Draft]] = [Forms.additive]
    if levels[0] >= 0 and scale.kind is not Kind.DATE:
        rungs.insert(0 if forms.skewed else 1, Forms.log)
    # Thresholds fit a wrong direction as well as the right one, so ordering uses them only where it must.
    if len(levels) <= (4 if forms.design.rough else _FEW_VALUES):
        rungs.append(Forms.threshold)
    return _best(forms, rungs)


def _count(forms: Forms, levels: Floats) -> Draft:
    """A loop goes round again with the same chance each time. Where the chance fades, it may be one draw instead."""
    found = forms.repeats()
    counts = [
        name for name in found.parents if forms.design.sample.table[name].feature.scale.kind is Kind.COUNT
    ]
    if forms.explained_by(sorted(counts)) > 0.9:  # it keeps step with others
        return max(found, forms.narrowed(counts).additive(), key=lambda each: each.score)
    again, reaching = (
        found.pilots[1].fit.offsets,
        (forms.values > levels[0] + np.arange(1, 5)[:, None]).sum(1),
    )
    again = again[: np.count_nonzero(reaching >= 30)]
    if (
        forms.design.rough
        or not found.parents
        or len(levels) > _FEW_VALUES + 4
        or len(again) < 2
        or again[0] - again[-1] < 0.7
    ):
        return found
    drawn, halves = (
        replace(forms.narrowed(found.parents), rounds=2).threshold(),
        np.arange(len(forms.design.sample.weights)) % 2,
    )
    return replace(found, build=lambda members: mixed([found.build, drawn.build], halves, members))


def _best(forms: Forms, rungs: list[Callable[[Forms], Draft]]) -> Draft:
    """The first form finds the likely parents. All start on those, and the ones that keep up are finished."""
    few = replace(forms.head(), rounds=2)
    first = rungs[0](few)
    started = {rungs[0]: first}
    # Where added noise is even, a log adds only another curve, which is worth its time for the target alone.
    if (
        rungs[0] is Forms.additive
        and not first.pilots[0].fit.slope
        and not first.pilots[0].fit.mixed
        and forms.rounds < THOROUGH
    ):
        rungs = [rung for rung in rungs if rung is not Forms.log]
    if first.parents:
        narrow = few.narrowed(first.parents if forms.design.rough else first.contenders())
        started |= {rung: rung(narrow) for rung in rungs[1:]}
    behind = 20 + (0.3 if forms.rounds == THOROUGH else 0.08) * len(few.values) * any(
        f.unfinished for f in started.values()
    )
    bar = max(found.score for found in started.values()) - behind

    def finished(rung: Callable[[Forms], Draft], found: Draft) -> Draft:
        settled = rung is rungs[0] and not found.unfinished
        if forms.design.rough or (settled and len(few.values) == len(forms.values)):
            return found
        return rung(replace(forms, start=found.pilots[0].screen.terms, rounds=0 if settled else forms.rounds))

    rivals = [finished(rung, found) for rung, found in started.items() if found.score > bar]
    weights = forms.design.sample.weights
    chosen = np.argmax([weights @ found.blocks - found.price for found in rivals], axis=0)
    chosen[np.bincount(chosen)[chosen] < RARE * len(chosen)] = chosen[0]
    return replace(
        rivals[int(chosen[0])], build=lambda members: mixed([r.build for r in rivals], chosen, members)
    )
