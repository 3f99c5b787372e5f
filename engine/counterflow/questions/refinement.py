"""Improving plans: to the peak where the best value lies inside a range, and back to the least that is enough."""

import numpy as np

from counterflow.questions.trial import Plans, Trial, merit
from counterflow.values import Bools, Floats, Ints

_PROBES = np.array([0.5, 0.75, 0.25])[
    :, None
]  # a bisection, which goes beside the middle if that is not on offer
_PRECISION, _WAIT_PRECISION = 0.03, 0.15  # of a change; a learned model cannot tell finer, nor a log of waits
_AROUND = np.array([-0.06, -0.025, 0.025, 0.06])[:, None]
_MARGINS = np.array([1.05, 1.1])[:, None]
_SLACK = 0.005  # of chance, that a plan short of the confidence may give up to come nearer


def polished(trial: Trial, plans: Plans, index: Ints) -> Plans:
    """Plans that are not enough, with the lever at `index` of each moved to a better value between the grid's."""
    ends = np.array([(each.grid[0], each.grid[-1]) if each.step else (0, 0) for each in trial.levers])[
        index
    ].T
    value = plans.values[index, np.arange(len(plans))]
    short = (plans.chance < trial.question.confidence) & (plans.progress > 0) & ~trial.monotone[index]
    if len(at := np.flatnonzero(short & (value > ends[0]) & (value < ends[1]))):
        probes = _snapped(
            trial, index[at], value[at] + _AROUND * (ends[1] - ends[0])[at], plans.situation[at]
        )
        values = _varied(plans, at, index[at], np.where(np.isnan(probes), value[at], probes))
        _adopt(trial, plans, at, values, plans.merit[at], by_merit=True)
    return plans


def refined(trial: Trial, plans: Plans, scout: Trial) -> Plans:
    """Each plan without the changes that it does not need, and with the others as small as they can be.

    `scout` tells which changes to try that on first.
    """
    if not len(plans):
        return plans
    confidence, each = trial.question.confidence, np.arange(len(plans))
    plans = plans[each]

    def needed(slack: float) -> Floats:
        return np.where(
            plans.chance >= confidence, confidence, np.maximum(plans.chance - slack, plans.chance / 2)
        )

    order = _weakest_first(scout, plans)
    for index in order:
        if len(at := np.flatnonzero(plans.used[index, each] & (plans.used.sum(0) > 1))):
            without = _varied(plans, at, index[at], np.full((1, len(at)), np.nan))
            _adopt(trial, plans, at, without, needed(trial.question.gain)[at])
    doubt = np.where(plans.chance >= confidence, 0, 1 - plans.chance)
    distinct = once(plans.situation, plans.used, doubt, trial.distance(plans.values, plans.situation))
    plans, order = plans[distinct], order[:, distinct]
    _tighten(trial, plans, order, needed(_SLACK))
    _add_margin(trial, plans, np.flatnonzero((plans.chance >= confidence) & (plans.chance < 0.985)))
    return plans


def once(situation: Ints, used: Bools, *keys: Floats) -> Ints:
    """The first plan, by `keys`, for each set of levers in each situation."""
    sets = np.vstack([situation, np.packbits(used, axis=0)])
    order = np.lexsort((*reversed(keys), *sets))
    return np.sort(order[np.any(np.diff(sets[:, order], axis=1, prepend=-1) != 0, axis=0)])


def _weakest_first(trial: Trial, plans: Plans) -> Ints:
    """Each plan's levers by what they do for their distance, as (ranks, plans)."""
    order = np.argsort(~plans.used, axis=0, kind="stable")[: plans.used.sum(0).max()]
    if not len(at := np.flatnonzero(plans.used.sum(0) > 1)):
        return order
    several, each, rank = plans[at], np.arange(len(at)), np.arange(len(order))[:, None]
    alone = np.full((len(trial.levers), len(order), len(at)), np.nan)
    alone[order[:, at], rank, each] = several.values[order[:, at], each]
    # Half of the change, as all of it may overshoot the goal and so hide its strength.
    numeric = np.array([bool(lever.step) for lever in trial.levers])[:, None, None]
    alone = np.where(numeric, (alone + trial.current[:, None, several.situation]) / 2, alone)
    gain = trial.scorer(several.situation)(alone)[1] - trial.nothing.progress[several.situation]
    distance = trial.distance(alone, several.situation)
    worth = np.where(several.used[order[:, at], each], gain / (distance + 1e-12), np.inf)
    order[:, at] = np.take_along_axis(order[:, at], np.argsort(worth, axis=0, kind="stable"), axis=0)
    return order


def _tighten(trial: Trial, plans: Plans, order: Ints, needed: Floats) -> None:
    """Move each plan's levers back in their `order`, as far as the chance holds. In place.

    Each plan goes on to its next lever by itself, so that all share few replays.
    """
    at, rank = np.arange(len(plans)), np.zeros(len(plans), dtype=np.int64)
    too_near = np.full(len(plans), np.nan)
    precisions = np.where(trial.waits, _WAIT_PRECISION, _PRECISION) * (not trial.question.predictor.exact)
    while len(at := at[rank[at] < len(order)]):
        index = order[rank[at], at]
        current, far = trial.current[index, plans.situation[at]], plans.values[index, at]
        near = np.where(np.isnan(too_near[at]), current, too_near[at])
        probes = _snapped(trial, index, near + (far - near) * _PROBES, plans.situation[at])
        between = (probes - near) * (far - probes) > 0
        going = between.any(0) & (np.abs(far - near) > precisions[index] * np.abs(far - current))
        if not going.all():
            rank[at[~going]] += 1
            too_near[at[~going]] = np.nan
            continue
        probe = probes[between.argmax(0), np.arange(len(at))]
        _adopt(trial, plans, at, _varied(plans, at, index, probe[None]), needed[at])
        too_near[at] = np.where(plans.values[index, at] == probe, near, probe)


def _varied(plans: Plans, at: Ints, index: Ints, probes: Floats) -> Floats:
    """The values of those plans, with the lever at `index` of each set to its `probes` in turn."""
    values = np.repeat(plans.values[:, None, at], len(probes), axis=1)
    values[index, :, np.arange(len(at))] = probes.T
    return values


def _add_margin(trial: Trial, plans: Plans, at: Ints) -> None:
    """A change that just reaches the confidence goes up to a tenth further, if that makes it surer."""
    if not len(at):
        return
    situations, values = plans.situation[at], plans.values[:, None, at]
    current = trial.current[:, None, situations]
    wanted = current + (values - current) * _MARGINS
    further = np.array(
        [_snapped(trial, np.full(len(at), i), wanted[i], situations) for i in range(len(wanted))]
    )
    modest = np.abs(further - current) <= 1.12 * np.abs(values - current)
    _adopt(trial, plans, at, np.where(modest, further, values), plans.merit[at] + 0.01, by_merit=True)


def _adopt(
    trial: Trial, plans: Plans, at: Ints, values: Floats, needed: Floats, by_merit: bool = False
) -> None:
    """Give each plan its first candidate with the needed chance, or its best if that has the needed merit."""
    chance, progress = trial.scorer(plans.situation[at])(values)
    quality = merit(chance, progress) if by_merit else chance
    best = (quality if by_merit else quality >= needed).argmax(0), np.arange(len(at))
    good = quality[best] >= needed
    plans.values[:, at[good]] = values[:, best[0], best[1]][:, good]
    plans.chance[at[good]], plans.progress[at[good]] = chance[best][good], progress[best][good]


def _snapped(trial: Trial, index: Ints, values: Floats, situations: Ints) -> Floats:
    """The nearest values that the lever of each column may take; NaN where there is none."""
    result = np.full(values.shape, np.nan)
    for i in np.unique(index).tolist():
        if trial.levers[i].ordered and len(at := np.flatnonzero((index == i) & ~np.isnan(values[0]))):
            result[:, at] = trial.snapped(i, values[:, at], situations[at])
    return result
