"""A model of statsmodels or scikit-learn. It is known by what it predicts, not how it was made."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from course_lib.checks.reruns.rerun import TRAINING_ROWS
from course_lib.checks.snapshots.columns import ColumnReader, term
from course_lib.checks.snapshots.snapshot import (
    COEFFICIENTS,
    STANDARD_ERRORS,
    Rules,
    Snapshot,
    code,
    counted,
    listed,
    wrong_form,
    wrong_value,
)
from course_lib.checks.snapshots.tables import Form, Table
from course_lib.checks.verdicts import Verdict

ITERATIVE_TOLERANCE = 2e-3  # of the fitted values' spread: libraries stop at different points
_DIRECT = ("OLS", "WLS", "GLS", "LinearRegression", "Ridge")
_IDLE_SETTINGS = re.compile(r"(.*__)?(n_jobs|verbose|copy\w*|memory)")


@dataclass(frozen=True)
class Fit(Snapshot):
    KIND = "fit"

    method: str
    is_fitted: bool = True
    is_direct: bool = False  # it is worked out by a formula, and not by a search
    fitted: Table | None = None  # its predictions for the rows that it was fitted to
    rows: int | None = None
    response: str = ""
    has_intercept: bool | None = None
    terms: list[str] = field(default_factory=list)  # without the intercept, where they have names
    coefficients: list[float] = field(default_factory=list)  # the intercept's comes first
    standard_errors: list[float] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)  # of scikit-learn's

    @property
    def words(self) -> str:
        return "a fitted model" if self.is_fitted else "a model that has not been fitted"

    def difference(self, found: Snapshot, name: str, rules: Rules) -> Verdict | None:
        if not isinstance(found, Fit):
            return self._other_form(found, name)
        if self.is_fitted and not found.is_fitted:
            return wrong_form(f"{name} has not been fitted. Call its `fit`, and keep the result.")
        if not self.is_fitted:
            return self._other_settings(found, name)
        if not self._predicts_like(found, rules):
            return self._why_other(found, name)
        for part in (COEFFICIENTS, STANDARD_ERRORS):
            words = part.replace("_", " ")
            if part in rules.compare and not getattr(found, part):
                return wrong_form(f"{name} gives the right fitted values, but has no {words}.")
            if part in rules.compare and not self._have_same(part, found, rules):
                return wrong_value(f"{name} gives the right fitted values, but other {words}.")
        return None

    def _tolerance(self, found: "Fit", rules: Rules) -> float:
        is_direct = self.is_direct and found.is_direct
        return rules.tolerance if is_direct else ITERATIVE_TOLERANCE

    def _predicts_like(self, found: "Fit", rules: Rules) -> bool:
        if self.fitted and found.fitted and self.fitted.columns:
            column = self.fitted.columns[0]
            spread = 0 if column.is_text else float(np.ptp(column.extent or [0]))
            margin = Rules(within=rules.within or self._tolerance(found, rules) * spread)
            return self.fitted.difference(found.fitted, "", margin) is None
        if self.coefficients:
            return self._have_same(COEFFICIENTS, found, rules)
        return self.rows == found.rows and self._other_settings(found, "") is None

    def _have_same(self, part: str, found: "Fit", rules: Rules) -> bool:
        right, given = getattr(self, part), getattr(found, part)
        if len(right) != len(given) or self.has_intercept != found.has_intercept:
            return False
        start = int(bool(self.has_intercept))
        if self.terms and sorted(self.terms) == sorted(found.terms):
            given = given[:start] + [given[start + found.terms.index(it)] for it in self.terms]
        else:
            right, given = (it[:start] + sorted(it[start:]) for it in (right, given))
        tolerance = 10 * self._tolerance(found, rules)
        return bool(np.allclose(given, right, tolerance, rules.within or 1e-9, equal_nan=True))

    def _why_other(self, found: "Fit", name: str) -> Verdict:
        if self.rows and found.rows and self.rows != found.rows:
            used = counted(found.rows, "row")
            return wrong_form(f"{name} was fitted to {used}. It should use {self.rows:,}.")
        if self.response and found.response and self.response == _sole(found.terms):
            return wrong_form(f"{name} has the response and the predictor the other way around.")
        if self.has_intercept is not None and found.has_intercept == (not self.has_intercept):
            has = "has no intercept" if self.has_intercept else "should have no intercept"
            return wrong_form(f"{name} {has}.")
        if fault := self._other_terms(found):
            return wrong_form(f"{name} {fault}.")
        if self.response and found.response and self.response != found.response:
            response = f"Its response is {code(found.response)}: is that the one asked for?"
            return wrong_value(f"{name} gives other fitted values. {response}")
        other = self._settings_unlike(found) if self.method == found.method else []
        last = f"the setting of {listed(other)}" if other else "the kind of model"
        advice = f"Check its data, its response and {last}."
        return wrong_value(f"{name} gives other fitted values than the right model. {advice}")

    def _other_terms(self, found: "Fit") -> str:
        """Terms are named only if the others are spelled alike, so that none is there twice."""
        missing = [it for it in self.terms if it not in found.terms]
        extra = [it for it in found.terms if it not in self.terms]
        if self.terms and found.terms and bool(missing) != bool(extra):
            terms = f"term{'s' * (len(missing + extra) > 1)} {listed(missing + extra)}"
            return f"lacks the {terms}" if missing else f"should not have the {terms}"
        wanted, has = (len(it.coefficients) - bool(it.has_intercept) for it in (self, found))
        if self.coefficients and found.coefficients and wanted != has:
            return f"has {counted(has, 'term')} besides any intercept. It should have {wanted}"
        return ""

    def _settings_unlike(self, found: "Fit") -> list[str]:
        return [it for it in self.settings if self.settings[it] != found.settings.get(it)]

    def _other_settings(self, found: "Fit", name: str) -> Verdict | None:
        if self.method != found.method:
            return wrong_form(f"{name} uses {code(found.method)}, which is another kind of model.")
        if other := self._settings_unlike(found):
            return wrong_value(f"In {name}, check the setting of {listed(other)}.")
        if not (self.is_fitted or self.settings) and replace(found, is_fitted=False) != self:
            return wrong_value(f"{name} has other data or terms than the right model.")
        return None


def fit_of(model: Any) -> Fit | None:
    """None if this is no model."""
    if hasattr(model, "params") and hasattr(getattr(model, "model", None), "endog"):
        return _of_statsmodels(model)
    if hasattr(model, "endog") and hasattr(model, "fit"):
        names = sorted(map(term, model.exog_names or ()))
        return Fit(type(model).__name__, False, rows=len(model.endog), terms=names)
    if hasattr(model, "get_params") and not isinstance(model, type):
        return _of_sklearn(model)
    return None


def _of_statsmodels(result: Any) -> Fit:
    model, names = result.model, [term(str(it)) for it in result.model.exog_names or ()]
    try:
        fitted = result.predict()  # probabilities, where `fittedvalues` would be log odds
    except Exception:
        fitted = result.fittedvalues
    fit = Fit(type(model).__name__, fitted=_values(fitted), rows=len(model.endog))
    fit = replace(fit, is_direct=fit.method in _DIRECT and hasattr(result, "bse"))
    estimates = np.ravel(result.params)
    if len(estimates) != len(names):
        return replace(fit, coefficients=estimates.tolist())
    constant = [at for at, column in enumerate(model.exog.T) if column[0] and not np.ptp(column)]
    order = [*constant[:1], *(at for at in range(len(names)) if at not in constant[:1])]
    terms = [names[at] for at in order[len(constant[:1]) :]]
    fit = replace(
        fit,
        response="" if model.endog_names == "y" else str(model.endog_names),
        has_intercept=bool(constant),
        terms=[]
        if terms and re.fullmatch(r"x1", terms[0]) and model.data.row_labels is None
        else terms,
        coefficients=estimates[order].tolist(),
    )
    with suppress(AttributeError, ValueError):  # a penalized fit has none
        fit = replace(fit, standard_errors=np.ravel(result.bse)[order].tolist())
    return fit


def _of_sklearn(model: Any) -> Fit:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    settings = {
        name: _setting(value)
        for name, value in model.get_params().items()
        if not _IDLE_SETTINGS.fullmatch(name)
    }
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    if len(steps) > 1:  # the names of a pipeline's steps are the student's to choose
        settings = {
            f"{type(step).__name__}.{name}": _setting(value)
            for step in steps
            if hasattr(step, "get_params")
            for name, value in step.get_params(deep=False).items()
            if not _IDLE_SETTINGS.fullmatch(name)
        }
    method = " + ".join(type(step).__name__ for step in steps)
    try:
        check_is_fitted(model)
    except (NotFittedError, TypeError):
        return Fit(method, False, settings=settings)
    last = getattr(steps[-1], "best_estimator_", steps[-1])
    fit = Fit(method, is_direct=type(last).__name__ in _DIRECT, settings=settings)
    if (rows := vars(model).get(TRAINING_ROWS)) is not None:
        fit = replace(fit, rows=np.shape(rows)[0], fitted=_predictions(model, rows))
    if np.size(getattr(last, "intercept_", [])) == 1 and hasattr(last, "coef_"):
        has_intercept = bool(getattr(last, "fit_intercept", True))
        names = getattr(model, "feature_names_in_", ()) if len(steps) == 1 else ()
        estimates = [*np.ravel(last.intercept_)[: int(has_intercept)], *np.ravel(last.coef_)]
        fit = replace(fit, has_intercept=has_intercept, terms=[term(str(it)) for it in names])
        fit = replace(fit, coefficients=[*map(float, estimates)])
    return fit


def _predictions(model: Any, rows: Any) -> Table | None:
    if hasattr(model, "predict_proba"):
        chances = np.asarray(model.predict_proba(rows))
        return _values(chances[:, 1] if chances.shape[1:] == (2,) else chances)
    if hasattr(model, "cluster_centers_"):  # the numbers of clusters mean nothing
        return _values(model.cluster_centers_)
    for method in ("predict", "transform"):
        if hasattr(model, method):
            made = getattr(model, method)(rows)
            return _values(made.toarray() if hasattr(made, "toarray") else made)
    return None


def _values(predictions: Any) -> Table:
    values = np.ravel(predictions)
    return Table.of(Form.SERIES, [ColumnReader("", values)], len(values))


def _setting(value: Any) -> str:
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return f"{float(value):.9g}"
    if isinstance(value, list | tuple | range | np.ndarray):
        return ", ".join(map(_setting, value))
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_setting(value[name])}" for name in sorted(value, key=str))
    is_plain = value is None or isinstance(value, str | bool)
    return str(value) if is_plain else getattr(value, "__name__", type(value).__name__)


def _sole(terms: list[str]) -> str:
    return terms[0] if len(terms) == 1 else ""
