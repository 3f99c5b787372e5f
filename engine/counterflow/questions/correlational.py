"""The first paper's baseline: a learner predicts the target from the changed row, and nothing else moves."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning

from counterflow import progress
from counterflow.errors import InputError
from counterflow.features.table import Cell, Column, SituationTable
from counterflow.features.timeline import Step
from counterflow.model.mechanisms.encoding import Encoding, commonest
from counterflow.model.mechanisms.sample import Sample
from counterflow.questions.learners import learner
from counterflow.replay.predictor import Depth
from counterflow.values import Floats, Ints

_SHARES = (np.arange(100) + 0.5) / 100  # the draws are these quantiles, in every situation
_FOLDS = 3
_FEWEST_ROWS, _MOST_ROWS = 12, 20_000
_BAND_ROWS, _MOST_BANDS = 150, 6


class Correlational:
    """A `Predictor` from "tree", "lwl", "network" or a scikit-learn estimator.

    Its uncertainty is what the learner got wrong on cases that it had not seen.
    """

    exact = False

    def __init__(self, table: SituationTable, kind: object, seed: int) -> None:
        self.target = table.target
        if np.sum(table.finished & table[self.target].observed) < _FEWEST_ROWS:
            raise InputError(f"A predictor needs {_FEWEST_ROWS} finished situations. Give a larger log.")
        sample = Sample(table, seed, most_rows=_MOST_ROWS)
        columns = dict(sample.table.columns)
        target = columns.pop(self.target)
        self._inputs = {name: _Input(column) for name, column in columns.items() if column.observed.any()}
        if not self._inputs:
            raise InputError(f"There is no feature to predict '{self.target}' from. Name one with --feature.")
        inputs = self._matrix({name: column.values for name, column in columns.items()})
        estimator = learner(kind, len(sample), target.feature.scale.numeric, seed)
        folds = (sample.blocks if sample.clusters >= _FOLDS else np.arange(len(sample))) % _FOLDS
        classes = None if target.feature.scale.numeric else commonest(target)
        held_out = np.empty((len(sample), 1 if classes is None else len(classes)))
        for fold in range(_FOLDS):
            progress.report("Fitting the predictor", fold, _FOLDS + 1)
            fitted = _Fitted(estimator, inputs[folds != fold], target.take(folds != fold), classes)
            held_out[folds == fold] = fitted(inputs[folds == fold])
        self._fitted = _Fitted(estimator, inputs, target, classes)
        self._draws = (
            _Residuals(held_out, target.values)
            if classes is None
            else _Chances(held_out, target.values, classes)
        )

    def paths(self, feature: str) -> list[tuple[str, ...]]:
        return [()] if feature in self._inputs else []

    def stable(self, feature: str) -> bool:
        return True

    def abduct(self, situations: SituationTable, depth: Depth = Depth.FULL) -> "_Rows":
        """There is no noise to recover. What a running case has not reached is taken to be typical."""
        values = {
            name: np.where(each.observed, each.values, np.nan) for name, each in situations.columns.items()
        }
        for name, each in self._inputs.items():
            column = situations[name]
            values[name] = np.where(
                column.cells == Cell.PENDING, np.fmax(each.typical, column.values), values[name]
            )
        return _Rows(self, values)

    def predict(self, rows: Mapping[str, Floats]) -> Floats:
        """Draws of the target, as (rows, draws)."""
        return self._draws(self._fitted(self._matrix(rows)))

    def _matrix(self, rows: Mapping[str, Floats]) -> Floats:
        return np.concatenate([each(rows[name]) for name, each in self._inputs.items()]).T


@dataclass(frozen=True, eq=False)
class _Rows:
    model: Correlational
    values: dict[str, Floats]

    def take(self, situations: Ints) -> Self:
        return type(self)(self.model, {name: values[situations] for name, values in self.values.items()})

    def timelines(self, changes: Mapping[str, Floats], draws: Ints) -> list[tuple[Step, ...]]:
        return [()] * len(draws)

    def replay(self, changes: Mapping[str, Floats], wanted: Collection[str]) -> dict[str, Floats]:
        rows = {name: values[None] for name, values in self.values.items()}
        rows |= {name: np.where(np.isnan(values), rows[name], values) for name, values in changes.items()}
        drawn = {name: rows[name][:, None, None] for name in wanted}
        if self.model.target in wanted:
            shape = np.broadcast_shapes(*(values.shape for values in rows.values()))
            flat = {name: np.broadcast_to(values, shape).ravel() for name, values in rows.items()}
            draws = self.model.predict(flat) if all(shape) else np.empty(0)
            drawn[self.model.target] = draws.reshape(*shape, len(_SHARES)).mT[:, :, None]
        return drawn


class _Input:
    """A feature, standardised. A missing number becomes the mean, beside a mark that it was missing."""

    def __init__(self, column: Column) -> None:
        seen = column.values[column.observed]
        self._encoding, self._gappy = Encoding.of(column), not column.observed.all()
        numeric = column.feature.scale.numeric
        self._mean, self._spread = (float(seen.mean()), float(seen.std()) or 1.0) if numeric else (0.0, 1.0)
        self.typical = np.quantile(seen, 0.5, method="lower") if numeric else commonest(column)[0]

    def __call__(self, values: Floats) -> Floats:
        encoded = np.nan_to_num((self._encoding(values) - self._mean) / self._spread)
        return np.vstack([encoded, np.isnan(values)]) if self._gappy else encoded


class _Fitted:
    """Predicts a number, as one column, or a score for each of `classes`."""

    def __init__(self, estimator: Any, inputs: Floats, target: Column, classes: Floats | None) -> None:
        self._classes, name = classes, target.feature.name
        if classes is None and is_classifier(estimator):
            raise InputError(f"'{name}' is a number, which a classifier cannot predict. Give a regressor.")
        outputs = [target.values]
        if classes is not None and not is_classifier(estimator):
            outputs = [
                (target.values == level) * 1.0 for level in classes[: 1 if len(classes) == 2 else None]
            ]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            try:
                self._models = [clone(estimator).fit(inputs, output) for output in outputs]
            except ValueError as error:
                raise InputError(f"The predictor cannot learn '{name}': {error} Choose another.") from error

    def __call__(self, inputs: Floats) -> Floats:
        first = self._models[0]
        if self._classes is not None and is_classifier(first):
            if hasattr(first, "predict_proba"):
                return np.asarray(first.predict_proba(inputs) @ (first.classes_[:, None] == self._classes))
            return np.asarray(first.predict(inputs)[:, None] == self._classes, dtype=float)
        scores = np.column_stack([model.predict(inputs) for model in self._models])
        return (
            np.hstack([scores, 1 - scores])
            if self._classes is not None and len(self._classes) == 2
            else scores
        )


class _Residuals:
    """Draws around a prediction, from the held-out errors of predictions of about its size."""

    def __init__(self, held_out: Floats, actual: Floats) -> None:
        predicted = held_out[:, 0]
        count = int(np.clip(len(actual) // _BAND_ROWS, 1, _MOST_BANDS))
        bands = np.array_split(np.argsort(predicted, kind="stable"), count)
        self._centres = [np.median(predicted[band]) for band in bands]
        self._errors = np.array([np.quantile((actual - predicted)[band], _SHARES) for band in bands])
        self._floor, self._whole = 0 if actual.min() >= 0 else -np.inf, not np.any(actual % 1)

    def __call__(self, predicted: Floats) -> Floats:
        nearness = [np.interp(predicted[:, 0], self._centres, band) for band in np.eye(len(self._centres))]
        draws = np.maximum(predicted + np.transpose(nearness) @ self._errors, self._floor)
        return np.asarray(draws.round() if self._whole else draws)


class _Chances:
    """Draws of a class. Scores shrink towards the classes' shares as far as the held-out cases ask."""

    def __init__(self, held_out: Floats, actual: Floats, classes: Floats) -> None:
        truth = actual[:, None] == classes
        self._classes, self._shares = classes, truth.mean(axis=0)
        claimed = np.clip(held_out, 0, 1) - self._shares
        self._belief = np.clip(np.sum(claimed * (truth - self._shares)) / (np.sum(claimed**2) + 1e-12), 0, 1)

    def __call__(self, scores: Floats) -> Floats:
        order = np.argsort(self._classes)
        chances = self._shares + self._belief * (np.clip(scores, 0, 1) - self._shares) + 1e-12
        limits = chances[:, order].cumsum(axis=1) / chances.sum(axis=1, keepdims=True)
        return np.asarray(self._classes[order][(limits[:, None, :] < _SHARES[:, None]).sum(axis=2)])
