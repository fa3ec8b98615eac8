"""Fitting models in one fold, with a first step that pipelines have in common fitted only once."""

import pickle
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from hashlib import sha256
from typing import Any

import numpy as np


def first_steps(models: Iterable[Any]) -> dict[int, str]:
    """A digest of the first step of each pipeline, by the pipeline's `id`."""
    from sklearn.base import clone
    from sklearn.pipeline import Pipeline

    digests = {}
    for model in models:
        if type(model) is Pipeline and len(model) > 1:
            with suppress(Exception):  # such as a step that holds a lambda, or "passthrough"
                digests[id(model)] = sha256(pickle.dumps(clone(model[0]))).hexdigest()
    return digests


class FoldFitter:
    def __init__(self, train: Any, y_train: np.ndarray, val: Any, digests: dict[int, str]) -> None:
        self._train, self._y_train, self._val, self._digests = train, y_train, val, digests
        self._uses = Counter(digests.values())
        self._shared: dict[str, tuple[Any, Any, Any]] = {}

    def fit(self, model: Any) -> tuple[Any, Any, Any]:
        """A fitted copy of the model or of its later steps, and both parts as that takes them."""
        from sklearn.base import clone

        digest = self._digests.get(id(model))
        if digest is None:
            fitted = clone(model).fit(deepcopy(self._train), self._y_train.copy())
            return fitted, deepcopy(self._train), deepcopy(self._val)
        prepared = self._shared.get(digest) or self._prepared_by(clone(model[0]))
        if self._uses[digest] > 1:
            self._shared[digest] = prepared
        to_fit, train, val = map(deepcopy, prepared)  # a model may overwrite its input
        return clone(model[1:]).fit(to_fit, self._y_train.copy()), train, val

    def _prepared_by(self, step: Any) -> tuple[Any, Any, Any]:
        """The training rows to fit to, the same rows to predict, and the validation rows."""
        train = to_fit = step.fit_transform(deepcopy(self._train), self._y_train.copy())
        if not _treats_all_rows_alike(step):
            train = step.transform(deepcopy(self._train))
        return to_fit, train, step.transform(deepcopy(self._val))


def _treats_all_rows_alike(step: Any) -> bool:
    """Whether `fit_transform` is known to give what `transform` does. TargetEncoder's does not."""
    from sklearn import compose, impute, pipeline
    from sklearn import preprocessing as basic

    known = {compose.ColumnTransformer, pipeline.Pipeline}
    known |= {impute.MissingIndicator, impute.SimpleImputer, basic.OneHotEncoder}
    known |= {basic.PolynomialFeatures, basic.SplineTransformer, basic.StandardScaler}
    parts = [step, *step.get_params().values()]
    return all(type(part) in known for part in parts if hasattr(part, "fit"))
