"""The searches as a step of a scikit-learn pipeline."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from course_lib.stats.selection.exhaustive import best_subsets
from course_lib.stats.selection.greedy import stepwise


class SubsetSelector(SelectorMixin, BaseEstimator):
    """A pipeline step that keeps the predictors chosen by `best_subsets` or `stepwise`.

    In a pipeline, the search is run again on each training fold, so cross-validation measures
    the whole procedure, selection included.

    Put it after any imputer and encoder. Constant and redundant columns, such as the last of a
    set of one-hot columns, are never kept. If the search keeps nothing, the output is one column
    of zeros named "no_predictor", so that the regression after it predicts the mean.

    Parameters
    ----------
    search : "forward", "backward", "both" or "best"
        A direction for `stepwise`, or "best" for `best_subsets`.
    criterion : "bic", "aic" or "cv"
        What the search minimizes, for a linear regression with an intercept.
    size : int, optional
        Keep exactly this many predictors (not with "both"). To choose the size by
        cross-validation, with the search inside each fold, tune this with `GridSearchCV`.
    max_size : int, optional
        Keep at most this many.
    cv : splitter, optional
        For criterion="cv", such as `KFold(5, shuffle=True, random_state=0)`. It splits the rows
        that `fit` is given.

    Attributes
    ----------
    selected_ : list
        The names of the columns kept, or their positions if X had no names.
    path_ : DataFrame
        The table from `best_subsets` or `stepwise`.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from sklearn.pipeline import make_pipeline
    >>> from course_lib import load
    >>> wine = load("wine")
    >>> model = make_pipeline(SubsetSelector("forward", criterion="bic"), LinearRegression())
    >>> model = model.fit(wine.drop(columns=["alcohol", "cultivar"]), wine["alcohol"])
    >>> model[0].selected_
    ['color_intensity', 'proline']
    """

    def __init__(
        self,
        search: str = "forward",
        *,
        criterion: str = "bic",
        size: int | None = None,
        max_size: int | None = None,
        cv: Any = None,
    ) -> None:
        self.search = search
        self.criterion = criterion
        self.size = size
        self.max_size = max_size
        self.cv = cv

    def fit(self, X: Any, y: Any, groups: Any = None) -> "SubsetSelector":
        """Run the search on these rows. `groups` is for a `cv` such as `GroupKFold`."""
        if self.search not in ("forward", "backward", "both", "best"):
            raise ValueError(
                f'search is "forward", "backward", "both" or "best", not {self.search!r}.'
            )
        if self.size is not None and self.max_size is not None:
            raise ValueError("Set size or max_size, not both.")
        if isinstance(X, pd.DataFrame):  # the search checks it, and can name a faulty column
            validate_data(self, X, y, skip_check_array=True)
            names = X.columns.tolist()
        else:
            X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=3)
            names = list(range(X.shape[1]))

        exact = self.size is not None
        settings = {"criterion": self.criterion, "cv": self.cv, "groups": groups}
        settings["max_size"] = self.size if exact else self.max_size
        if self.search == "best":
            path = best_subsets(X, y, **settings)
        else:
            path = stepwise(X, y, direction=self.search, full_path=exact, **settings)
        if exact:
            path["chosen"] = path["predictors"].map(len) == self.size
            if not path["chosen"].any():
                raise ValueError(
                    f"size is {self.size}, but these rows allow at most "
                    f"{path['predictors'].map(len).max()} predictors that are not redundant."
                )
        self.path_ = path
        self.selected_ = path.loc[path["chosen"], "predictors"].item()
        self.support_ = np.array([name in self.selected_ for name in names])
        return self

    def transform(self, X: Any) -> Any:
        """Return the chosen columns of X."""
        if self.get_support().any():
            return super().transform(X)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return np.zeros((X.shape[0], 1), dtype=X.dtype)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the columns that `transform` gives."""
        names = super().get_feature_names_out(input_features)
        return names if len(names) else np.array(["no_predictor"], dtype=object)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags
