"""The size of an effect on the long waits, where many others are next to nothing.

Halving every wait hardly moves the padded log of the short ones, so a fit on that scale shows only a share of the
effect on the long ones. An effect on how many are short it overstates instead. Which it is shows in the means, by
Poisson pseudo-maximum likelihood (Santos Silva and Tenreyro, 2006).
"""

from dataclasses import replace

import numpy as np

from counterflow.model.mechanisms.design import Design
from counterflow.model.mechanisms.terms import Regression, term_at
from counterflow.values import Floats

_MOST_GAIN = 3.0  # where few values are more than the pad, an effect is rather on how many are
_WILD = 0.995  # longer values pull on the means no further
_STEPS = 8


def undiluted(mean: Regression, design: Design, values: Floats, pad: float) -> Regression:
    """`mean` with each set of parents' terms scaled to what they do to the log of a value itself."""
    sets = [frozenset(factor.feature for factor in term) for term in mean.terms]
    _, group = np.unique([sets.index(each) for each in sets], return_inverse=True)
    columns = {name: design.values(name) for name in design.candidates}
    sums = np.zeros((group.max(initial=-1) + 1, design.rows))
    for term, own, coefficients in zip(mean.terms, group, mean.coefficients, strict=True):
        sums[own] += term_at(term, columns) * coefficients.mean()
    alike = min(1 / float(np.mean(values / (values + pad))), _MOST_GAIN)
    slopes, errors = _poisson(sums - sums.mean(axis=1, keepdims=True), values)
    gains = np.clip(slopes + errors, 0, alike)  # as near to an effect on every value alike as the means allow
    return replace(mean, coefficients=mean.coefficients * gains[group, None])


def _poisson(columns: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The slopes of the log of the mean, and their sandwich standard errors."""
    values = np.minimum(values, np.quantile(values, _WILD))
    values = values / (values.mean() + 1e-300)
    lines, slopes = np.vstack([np.ones(len(values)), columns]), np.zeros(len(columns) + 1)
    for _ in range(_STEPS):
        expected = np.exp(np.clip(slopes @ lines, -20, 20))
        inverse = np.linalg.pinv((lines * expected) @ lines.T, hermitian=True)
        step = inverse @ (lines @ (values - expected))
        slopes = slopes + step / max(1.0, float(np.abs(step @ lines).max()) / 4)
    spread = inverse @ (lines * (values - expected))
    return slopes[1:], np.sqrt(np.square(spread).sum(axis=1))[1:]
