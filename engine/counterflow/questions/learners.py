"""The first paper's three learners, as scikit-learn regressors."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from counterflow.errors import InputError
from counterflow.values import Floats

_NEIGHBOURS = 60
_CELLS = 2_000_000  # of the local fits that are solved at once


class LocallyWeighted(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A straight line through each row's neighbours, the nearer ones weighing more."""

    def fit(self, inputs: Floats, outputs: Floats) -> Self:
        self.inputs_, self.outputs_ = inputs, outputs
        count = min(len(inputs), max(_NEIGHBOURS, 4 * inputs.shape[1]))
        self.index_ = NearestNeighbors(n_neighbors=count).fit(inputs)
        return self

    def predict(self, inputs: Floats) -> Floats:
        stride = max(1, _CELLS // (self.index_.n_neighbors * inputs.shape[1]))
        return np.concatenate([self._local(inputs[at : at + stride]) for at in range(0, len(inputs), stride)])

    def _local(self, inputs: Floats) -> Floats:
        distances, near = self.index_.kneighbors(inputs)
        weights = 1 - distances / (1.01 * distances[:, -1:] + 1e-12)
        weights /= weights.sum(axis=1, keepdims=True)
        centres = weights[:, None] @ self.inputs_[near]
        offsets = self.inputs_[near] - centres
        weighted = offsets.mT * weights[:, None]
        gram = weighted @ offsets + 1e-3 * np.eye(inputs.shape[1])
        slopes = np.linalg.solve(gram, weighted @ self.outputs_[near, None])
        return np.asarray(
            (weights * self.outputs_[near]).sum(axis=1) + ((inputs[:, None] - centres) @ slopes).ravel()
        )


def learner(kind: object, rows: int, numeric: bool, seed: int) -> Any:
    """An unfitted estimator for a name or the user's own, seeded unless it already is."""
    network = MLPRegressor(hidden_layer_sizes=(32,), learning_rate_init=0.01, early_stopping=rows >= 200)
    named = {
        # A leaf's share of a class needs more rows than its mean of a number.
        "tree": DecisionTreeRegressor(min_samples_leaf=max(5 if numeric else 20, rows // 200)),
        "lwl": LocallyWeighted(),
        "network": TransformedTargetRegressor(network, transformer=StandardScaler()),
    }
    chosen = named.get(kind) if isinstance(kind, str) else kind
    if not isinstance(chosen, BaseEstimator) or not hasattr(chosen, "predict"):
        raise InputError(
            f"There is no predictor {kind!r}. Choose {', '.join(named)}, or give an instance of a "
            "scikit-learn regressor or classifier."
        )
    unseeded = [
        key for key, value in chosen.get_params().items() if key.endswith("random_state") and value is None
    ]
    return clone(chosen).set_params(**dict.fromkeys(unseeded, seed % 2**32))
