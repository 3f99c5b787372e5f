"""What two shares of real cases allow one to say, given their sampling error."""

import math
from typing import NamedTuple

AGREEING = 1.96  # standard errors: one false agreement in forty
OVERRULING = 2.58  # one in two hundred, as each of a case's many plans is a chance to overrule a true one


class Share(NamedTuple):
    """A share of some `cases`. Where cases share their luck, they count as fewer `independent` ones."""

    value: float
    cases: int
    independent: float

    def interval(self, errors: float) -> tuple[float, float]:
        return wilson_interval(self.value, self.independent, errors) if self.cases else (0.0, 1.0)


def wilson_interval(share: float, size: float, errors: float) -> tuple[float, float]:
    """Wilson's (1927) score interval of a share among `size` independent cases, that many standard `errors` wide."""
    prior = errors**2 / size
    centre = (share + prior / 2) / (1 + prior)
    half = math.sqrt(max(prior * share * (1 - share), 0.0) + prior**2 / 4) / (1 + prior)
    return max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0)


def exceeds(first: Share, second: Share, errors: float, by: float = 0.0) -> bool:
    """Whether the first share is larger `by` that much beyond sampling error, on Newcombe's (1998) interval."""
    margin = math.hypot(first.value - first.interval(errors)[0], second.interval(errors)[1] - second.value)
    return first.value - second.value - by > margin


def most_saved(met_with: Share, missed_without: Share, errors: float = OVERRULING) -> float:
    """The largest share of the cases that missed which the change can save: p1 / (1 - p0) (Tian and Pearl, 2000)."""
    each = errors / math.sqrt(2)  # the two errors are independent
    most_met, fewest_missed = met_with.interval(each)[1], missed_without.interval(each)[0]
    return most_met / fewest_missed if most_met < fewest_missed else 1.0


def most_gained(met_with: Share, met_without: Share) -> float:
    """The largest that p1 - p0 can be: those that the change saves, less those that it spoils."""
    each = OVERRULING / math.sqrt(2)
    return met_with.interval(each)[1] - met_without.interval(each)[0]


def least_saved(met_with: Share, met_without: Share, errors: float = OVERRULING) -> float:
    """Their lower bound, (p1 - p0) / (1 - p0)."""
    each = errors / math.sqrt(2)
    fewest_with, most_without = met_with.interval(each)[0], met_without.interval(each)[1]
    return (fewest_with - most_without) / (1 - most_without) if fewest_with > most_without else 0.0
