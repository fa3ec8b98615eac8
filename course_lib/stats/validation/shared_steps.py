"""Fitting models in one fold, with a first step that pipelines have in common fitted only once."""

import pickle
from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress
from copy import deepcopy
from hashlib import sha256
from typing import Any

import numpy as np


def common_first_steps(models: Iterable[Any]) -> dict[int, str]:
    """A digest of the first step of each pipeline that starts as another does, by its `id`."""
    from sklearn.base import clone
    from sklearn.pipeline import Pipeline

    digests = {}
    for model in models:
        if type(model) is Pipeline and len(model) > 1:
            with suppress(Exception):  # such as a step that holds a lambda, or "passthrough"
                digests[id(model)] = sha256(pickle.dumps(clone(model[0]))).hexdigest()
    counts = Counter(digests.values())
    return {model: digest for model, digest in digests.items() if counts[digest] > 1}


class FoldFitter:
    def __init__(self, train: Any, y_train: np.ndarray, val: Any, common: dict[int, str]) -> None:
        self._train, self._y_train, self._val, self._common = train, y_train, val, common
        self._prepared: dict[Hashable, tuple[Any, Any, Any]] = {}

    def fit(self, model: Any) -> tuple[Any, Any, Any]:
        """A fitted copy of the model or of its later steps, and both parts as that takes them."""
        from sklearn.base import clone

        digest = self._common.get(id(model))
        if digest is None:
            fitted = clone(model).fit(deepcopy(self._train), self._y_train.copy())
            return fitted, deepcopy(self._train), deepcopy(self._val)
        if digest not in self._prepared:
            step = clone(model[0])
            # A step may treat the rows that it learns from differently, as TargetEncoder does.
            to_fit = step.fit_transform(deepcopy(self._train), self._y_train.copy())
            parts = (step.transform(deepcopy(part)) for part in (self._train, self._val))
            self._prepared[digest] = to_fit, next(parts), next(parts)
        to_fit, train, val = deepcopy(self._prepared[digest])  # a model may overwrite its input
        return clone(model[1:]).fit(to_fit, self._y_train.copy()), train, val
