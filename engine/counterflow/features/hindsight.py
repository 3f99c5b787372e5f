"""Values that tell how a case ends too well to have been set beforehand."""

import numpy as np

from counterflow.values import Bools, Floats, Ints, Scale

_FEWEST = 30
_MOST_LEVELS = 12
_COMMON = 0.05  # of the cases, on either side of an ending; a value that marks fewer says more than that


def tells_ending(values: Floats, scale: Scale, endings: Ints) -> bool:
    """Whether the value says, almost without error, if a case has some ending.

    Of a number only being 0 or empty is looked at: that is how a field waits to be filled in, while a
    threshold on an amount is an ordinary rule of the process.
    """
    values, endings = values[endings >= 0], endings[endings >= 0]
    if scale.numeric:
        kinds = (np.nan_to_num(values) != 0).astype(np.int64)
    elif len(scale.levels) <= _MOST_LEVELS:
        kinds = np.nan_to_num(values + 1).astype(np.int64)
    else:
        return False
    measured = scale.numeric and len(np.unique(values)) > _MOST_LEVELS
    sizes = np.bincount(endings)
    common = np.minimum(sizes, len(endings) - sizes) >= max(_FEWEST / 2, _COMMON * len(endings))
    return any(
        _foretells(kinds, ends) or (measured and _only_with(kinds > 0, ends))
        for ends in (endings == ending for ending in np.flatnonzero(common))
    )


def tells_more(flags: Floats, beside: Floats, endings: Ints) -> bool:
    """Whether a yes/no value bears plainly on the ending even where the one `beside` it is the same."""
    known = (endings >= 0) & ~np.isnan(flags + beside)
    counts = np.zeros((2, 2, endings.max(initial=0) + 1))
    np.add.at(counts, (beside[known].astype(int), flags[known].astype(int), endings[known]), 1)
    expected = counts.sum(1, keepdims=True) * counts.sum(2, keepdims=True)
    expected /= np.maximum(counts.sum((1, 2), keepdims=True), 1)
    return bool((np.square(counts - expected) / np.maximum(expected, 1)).sum() > _FEWEST + 0.02 * known.sum())


def _foretells(kinds: Ints, ends: Bools) -> bool:
    hits, sizes = np.bincount(kinds, ends), np.bincount(kinds)
    surprises = min(ends.sum(), (~ends).sum())
    return bool(np.minimum(hits, sizes - hits).sum() <= 0.2 * surprises)


def _only_with(filled: Bools, ends: Bools) -> bool:
    return bool(filled.sum() * (1 - ends.mean()) >= _FEWEST and ends[filled].mean() >= 0.995)
