"""The search for plans: single levers first, then the promising ones extended by one lever at a time."""

from dataclasses import dataclass, replace

import numpy as np

from counterflow.model.mechanisms.streams import generator
from counterflow.progress import got_to
from counterflow.questions.outcomes import keeping_ties
from counterflow.questions.refinement import once, polished, refined
from counterflow.questions.trial import Plans, Trial, merit
from counterflow.values import Bools, Floats, Ints

_WORTHWHILE = 0.03  # the least chance that a plan must add
_SHORTLIST, _JOINT = 6, 4  # values tried for an added lever, and at random for all of a plan
_MOST_UNNAMED = 4  # changes at once, unless the user names the levers or sets the number
_FINALISTS = 4
_ROUGH_ERROR = 0.35  # a plan whose rough chance lies further behind the best is not listed beside it
_ALTERNATIVES = 3
_SLIGHT = 0.02  # of the way to the goal
_NEAR = 0.5  # of the way to the goal
_WIDE = 3  # up to this many changes, several plans are extended


@dataclass(frozen=True, eq=False)
class Findings:
    listed: Plans  # by situation, best first
    closest: (
        Plans  # the best attempt in each of the other situations that has one, with the progress that it adds
    )
    cut_off: Bools


def search(trial: Trial) -> Findings:
    """Trials with few draws find and refine the plans, and the full one judges them."""
    confidence, k = trial.question.confidence, trial.question.k
    rough = trial.rough()
    scout = rough.at_a_glance() if trial.question.glances else rough
    strongest, nearest, cut_off = _found(scout)
    got_to(0.4)
    promising = strongest[first_of(strongest.situation, _FINALISTS, -strongest.merit)]
    leading = np.zeros(len(trial.table))
    np.maximum.at(leading, promising.situation, promising.chance)
    promising = promising[promising.chance >= leading[promising.situation] - _ROUGH_ERROR]
    enough = Plans.joined([nearest, strongest[strongest.chance >= confidence]])
    enough = enough[
        first_of(enough.situation, 2 * k + _FINALISTS, _resort(trial, enough), enough.used.sum(0))
    ]
    others = promising[promising.chance < confidence]
    if scout.closer:
        finished = _finished_roughly(trial, scout, enough, others)
    else:
        finished = _finished(trial, trial, enough, others)
    got_to(0.7)
    listed = keeping_ties(trial, _selected(trial, finished))
    closest = promising[first_of(promising.situation, 1, -promising.merit)]
    closest = closest[~np.isin(closest.situation, listed.situation)]
    gained = closest.progress - scout.nothing.progress[closest.situation]
    return Findings(listed, replace(closest, progress=gained), cut_off)


def _finished(trial: Trial, scout: Trial, enough: Plans, others: Plans) -> Plans:
    """The plans that seemed enough, judged and refined. The others are judged only where those did not hold."""
    finalists = trial.scored(enough.situation, enough.values)
    others = others[~np.isin(others.situation, _solved(trial, finalists))]
    finalists = Plans.joined([finalists, trial.scored(others.situation, others.values)])
    return refined(trial, _hopeful(trial, finalists), scout)


def _finished_roughly(trial: Trial, scout: Trial, enough: Plans, others: Plans) -> Plans:
    """The same with few draws, and again with all only in the situations where that proves to have misled."""
    assert scout.closer
    others = others[others.chance > 0]
    rough = _finished(scout.closer, scout, enough, others)
    plans = trial.scored(rough.situation, rough.values)
    misled = np.setdiff1d(enough.situation, _solved(trial, plans))
    again = _finished(trial, scout, *(each[np.isin(each.situation, misled)] for each in (enough, others)))
    return Plans.joined([plans[~np.isin(plans.situation, misled)], again])


def _solved(trial: Trial, plans: Plans) -> Ints:
    return plans.situation[plans.chance >= trial.question.confidence]


def _resort(trial: Trial, plans: Plans) -> Ints:
    """Decisions come first, then plans that change a wait, and last those that only stop some work sooner."""
    going_on = [lever.name in trial.question.going_on for lever in trial.levers]
    return np.where((plans.values[going_on] > 0).any(0), 2, plans.used[trial.waits].any(0))


def _found(trial: Trial) -> tuple[Plans, Plans, Bools]:
    """For the sets of levers tried: the strongest plans, the nearest that are enough, and who was cut off.

    Decisions are tried without the waits first, or a wait that is enough would end the search for them.
    """
    singles, near, shortlist = _singles(trial)
    got_to(0.25)
    decisions = singles[_resort(trial, singles) == 0]
    strongest, nearest, cut_off = _grown(trial, decisions, shortlist)
    if len(decisions) < len(singles):
        so_far = Plans.joined([singles, *strongest])
        unsolved = ~np.isin(singles.situation, _solved(trial, so_far))
        more, nearer, cut_short = _grown(trial, singles[unsolved], shortlist)
        strongest, nearest, cut_off = strongest + more, nearest + nearer, cut_off | cut_short
    return Plans.joined([singles, *strongest]), Plans.joined([near, *nearest]), cut_off


def _grown(trial: Trial, singles: Plans, shortlist: Floats) -> tuple[list[Plans], list[Plans], Bools]:
    """The same for plans of several of those levers."""
    question, count, levers = trial.question, len(trial.table), np.arange(len(trial.levers))[:, None]
    alternatives = min(question.k, _ALTERNATIVES)
    if question.frugal:
        singles, alternatives = (
            singles[singles.progress > trial.nothing.progress[singles.situation] + _SLIGHT],
            1,
        )
        shortlist = shortlist[:, :2]
    strongest, nearest = [singles], list[Plans]()
    reached = np.zeros(count, dtype=np.int64)
    cut_off = np.full(count, (trial.size(levers == levers.T) > (question.most_changes or np.inf)).any())
    most = question.most_changes or (_MOST_UNNAMED if question.unnamed else np.inf)
    for size in range(2, len(levers) + 1):
        # After a first success with few levers, one more is tried for the sake of alternatives.
        level, extending = strongest[-1], reached == 0
        reached += np.bincount(level.situation[level.chance >= question.confidence], minlength=count)
        extending &= (reached == 0) | ((reached < alternatives) & (size <= _WIDE))
        bases, added = _extensions(level[extending[level.situation]], singles, size, len(levers))
        fits = trial.size(bases.used | (levers == added)) <= most
        cut_off[bases.situation[~fits & (bases.progress > 0)]] = True
        if not fits.any():
            break
        best, near = _extended(trial, bases[fits], added[fits], shortlist, size)
        strongest.append(best)
        nearest.append(near)
    return strongest[1:], nearest, cut_off


def first_of(groups: Ints, count: int, *keys: Floats | Ints) -> Ints:
    """The indices of the first `count` in each group by `keys`, group by group."""
    order = np.lexsort((*reversed(keys), groups))
    return order[np.arange(len(order)) - np.searchsorted(groups[order], groups[order]) < count]


def _hopeful(trial: Trial, plans: Plans) -> Plans:
    """Those that reach the confidence. Failing that, the likeliest that beat doing nothing by more than a new throw."""
    nothing, reached = trial.nothing[plans.situation], plans.chance >= trial.question.confidence
    added = plans.chance - nothing.chance
    better = (added >= _WORTHWHILE) & (plans.progress - nothing.progress >= added / 4)
    best = np.zeros(len(trial.table))
    np.maximum.at(best, plans.situation, added * better)
    better &= added >= 0.6 * best[plans.situation]
    return plans[reached | (better & ~np.isin(plans.situation, plans.situation[reached]))]


def _singles(trial: Trial) -> tuple[Plans, Plans, Floats]:
    """Each lever's strongest value and its nearest that is enough, and (levers, values, situations) to go on with."""
    count = len(trial.table)
    none = trial.nothing[np.zeros(0, dtype=np.int64)]
    strongest, nearest = [none], [none]
    shortlist = np.full((len(trial.levers), _SHORTLIST, count), np.nan)
    fits = trial.size(np.eye(len(trial.levers), dtype=bool)) <= (trial.question.most_changes or np.inf)
    # A wait that only shrinks has one candidate, so they all share a replay. At a glance, all levers do.
    shared = trial.only_shrinks | trial.question.glances
    alone, together = (np.flatnonzero(fits & (shared == each)) for each in (False, True))
    for group in filter(len, [*alone[:, None], together]):
        grids = [trial.candidates(index) for index in group.tolist()]
        grid = np.full((max(map(len, grids)), len(group), count), np.nan)
        for place, own in enumerate(grids):
            grid[: len(own), place] = own
        member, situations = np.nonzero(~np.isnan(grid).all(0))
        if not len(situations):
            continue
        grid, added, each = grid[:, member, situations], group[member], np.arange(len(member))
        values = np.full((len(trial.levers), *grid.shape), np.nan)
        values[added, :, each] = grid.T
        best, near, merits = _explored(trial, situations, values, ~np.isnan(grid), added)
        strongest.append(best)
        nearest.append(near)
        top = np.take_along_axis(grid, np.argsort(-merits, axis=0, kind="stable")[1:2], axis=0)
        spread = grid[np.unique(np.linspace(0, len(grid) - 1, _SHORTLIST - 2).astype(int))]
        picks = np.vstack([best.values[added, each], top, spread]) if len(grid) > 1 else grid
        shortlist[added, : len(picks), situations] = picks.T
    return Plans.joined(strongest), Plans.joined(nearest), shortlist


def _extensions(level: Plans, singles: Plans, size: int, levers: int) -> tuple[Plans, Ints]:
    """The best plans so far, each with one of the best other levers; each set of levers once."""
    beam, breadth = (3, 3) if size == 2 else (2, 3) if size <= _WIDE else (1, 2)
    level = level[first_of(level.situation, beam, -level.merit)]
    promise = np.full((levers, int(singles.situation.max(initial=0)) + 1), -np.inf)
    promise[singles.used.argmax(0), singles.situation] = singles.merit
    promise = np.where(level.used, -np.inf, promise[:, level.situation])
    added = np.argsort(-promise, axis=0, kind="stable")[:breadth].T
    plan, rank = np.nonzero(np.isfinite(np.take_along_axis(promise.T, added, axis=1)))
    bases, added = level[plan], added[plan, rank]
    distinct = once(bases.situation, bases.used | (np.arange(levers)[:, None] == added))
    return bases[distinct], added[distinct]


def _extended(trial: Trial, bases: Plans, added: Ints, shortlist: Floats, size: int) -> tuple[Plans, Plans]:
    """Try the added lever's values on each base plan and, for few levers, random values of them all."""
    each = np.arange(len(bases))
    used = bases.used
    used[added, each] = True
    values = np.repeat(bases.values[:, None], shortlist.shape[1], axis=1)
    values[added, :, each] = shortlist[added, :, bases.situation]
    if size <= _WIDE and not trial.question.frugal:
        joint = np.full((len(trial.levers), _JOINT, len(bases)), np.nan)
        for index in np.flatnonzero(used.any(1)).tolist():
            lever = trial.levers[index]
            drawn = generator(trial.question.seed, "candidates", lever.name).choice(lever.grid, (_JOINT, 1))
            usable = trial.permits(index, drawn, bases.situation) & ~trial.only_shrinks[index]
            joint[index] = np.where(
                used[index], np.where(usable, drawn, shortlist[index, 0, bases.situation]), np.nan
            )
        joint[..., ~used[~trial.only_shrinks].any(0)] = np.nan
        values = np.concatenate([values, joint], axis=1)
    best, nearest, _ = _explored(trial, bases.situation, values, (~np.isnan(values)).sum(0) == size, added)
    nearer = (bases.chance < _WORTHWHILE) & (
        best.progress > bases.progress + trial.question.gain * np.abs(bases.progress)
    )
    gains = nearer | (best.chance >= bases.chance + trial.question.gain)
    return best[gains | (best.chance >= trial.question.confidence)], nearest


def _explored(
    trial: Trial, situations: Ints, values: Floats, valid: Bools, added: Ints
) -> tuple[Plans, Plans, Floats]:
    """Of the candidates in each column: the strongest, the nearest that is enough if any, and all their merits."""
    chance, progress = _scores(trial, situations, values, valid)
    each = np.arange(len(situations))

    def picked(best: Ints) -> Plans:
        return Plans(situations, values[:, best, each], chance[best, each], progress[best, each])

    merits = np.where(valid, merit(chance, progress), -np.inf)
    enough = valid & (chance >= trial.question.confidence)
    distance = np.where(enough, trial.distance(values, situations), np.inf)
    nearest = picked(np.where(distance == distance.min(0), merits, -np.inf).argmax(0))
    best = polished(trial, picked(merits.argmax(0)), added)
    if trial.closer:
        best = _looked_at(trial.closer, best)
        return best, best[best.chance >= trial.question.confidence], merits
    newly = best[(best.chance >= trial.question.confidence) & ~enough.any(0)]
    return best, Plans.joined([nearest[np.flatnonzero(enough.any(0))], newly]), merits


def _looked_at(trial: Trial, plans: Plans) -> Plans:
    """A glance cannot tell a chance, so the plans that come near the goal get theirs from more draws."""
    near = np.flatnonzero((plans.chance > 0) | (plans.progress > _NEAR))
    if len(near):
        plans.chance[near] = trial.scored(plans.situation[near], plans.values[:, near]).chance
    return plans


def _scores(trial: Trial, situations: Ints, values: Floats, valid: Bools) -> tuple[Floats, Floats]:
    """Candidates of one situation share work, which pays unless most of them are not valid."""
    if valid.mean() > 1 / 2:
        return trial.scorer(situations)(values)
    chance, progress = np.zeros((2, *valid.shape))
    candidate, column = np.nonzero(valid)
    plans = trial.scored(situations[column], values[:, candidate, column])
    chance[valid], progress[valid] = plans.chance, plans.progress
    return chance, progress


def _selected(trial: Trial, plans: Plans) -> Plans:
    """Plans that reach the confidence: decisions before waits, then the fewest changes, then the nearest;
    failing those, the likeliest."""
    plans = _hopeful(trial, plans)
    doubt = np.where(plans.chance >= trial.question.confidence, 0, 1 - plans.chance)
    distance = trial.distance(plans.values, plans.situation)
    order = first_of(
        plans.situation,
        len(plans),
        doubt,
        _resort(trial, plans),
        trial.size(plans.used),
        distance,
        -plans.merit,
    )
    order = order[once(plans.situation[order], plans.used[:, order])]
    plans, doubt, distance = plans[order], doubt[order], distance[order]
    # More levers are no alternative unless they make the change about as small, or likelier.
    beaten = np.zeros(len(plans), dtype=bool)
    used = plans.used
    for lag in range(1, int(np.bincount(plans.situation, minlength=1).max())):
        rivals = plans.situation[lag:] == plans.situation[:-lag]
        for wide, narrow in ((slice(lag, None), slice(-lag)), (slice(-lag), slice(lag, None))):
            within = rivals & ~(used[:, narrow] & ~used[:, wide]).any(0)
            worse = np.where(
                doubt[wide] > 0,
                doubt[wide] > doubt[narrow] - trial.question.gain,
                distance[wide] > 1.1 * distance[narrow],
            )
            beaten[wide] |= within & worse
    plans = plans[~beaten]
    return plans[first_of(plans.situation, trial.question.k, np.arange(len(plans)))]
