"""Time each public function on a small and a large input: python benchmarks/library.py [NAME ...]

Where another library does the same job, or the part of it that cannot be avoided, that is timed
beside it. Times are CPU seconds on one thread, the best of three rounds, after the imports. The
functions that show cards are timed by benchmarks/lessons.py, as part of their notebooks.
"""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_validate
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

import course_lib as lib
from course_lib.batch import BATCH_VARIABLE
from course_lib.locations import FOLDER_VARIABLE

SMALL, LARGE = 200, 100_000  # rows; the large table is just under 20 MB as CSV
ROUNDS = 3
Work = Callable[[], object]
Case = tuple[Work] | tuple[Work, str, Work]  # ours, and perhaps another's name and work


def table(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(rows)
    data = pd.DataFrame(rng.normal(size=(rows, 20)).round(5)).add_prefix("x")
    data["y"] = (np.sin(data["x0"]) + data["x1"] + rng.normal(size=rows)).round(4)
    data["gappy"] = data["x2"].where(rng.random(rows) > 0.1)
    data["place"] = rng.choice(["Old town", "Südstadt", "NA"], rows)
    data["count"] = rng.poisson(30, rows)
    return data


def drawn(plot: Work) -> Work:
    def work() -> None:
        result = plot()
        result.figure.canvas.draw()
        plt.close("all")

    return work


def cases(rows: int, folder: Path) -> dict[str, Case]:
    data = table(rows)
    file, european = folder / "data" / f"table{rows}.csv", folder / "european.csv"
    data.to_csv(file, index=False)
    data.to_csv(european, index=False, sep=";", decimal=",", encoding="cp1252")
    X, x, y = data.iloc[:, :10], data[["x0"]], data["y"]
    design, folds = sm.add_constant(X), KFold(10, shuffle=True, random_state=0)
    fit, smaller = sm.OLS(y, design).fit(), sm.OLS(y, design.iloc[:, :3]).fit()
    models = {degree: lib.Polynomial(degree) for degree in (1, 3, 9)}
    errors = pd.DataFrame(
        {"model": np.arange(rows) % 4, "fold": np.arange(rows) // 4, "val_mse": y**2}
    )
    grid = np.linspace(-3, 3, 200)
    network = MLPRegressor(
        hidden_layer_sizes=4, activation="logistic", solver="lbfgs", max_iter=100
    )
    csv = "pandas.read_csv", lambda: pd.read_csv(file)
    ols = "one OLS fit", lambda: sm.OLS(y, design).fit()
    hc3 = "statsmodels' HC3", lambda: sm.OLS(y, design).fit(cov_type="HC3")
    return {
        "load": (lambda: lib.load(file.stem), *csv),
        "describe": (lambda: lib.describe(file.stem), *csv),
        "read_table": (lambda: lib.read_table(file, "y"), *csv),
        "read_table, semicolons": (lambda: lib.read_table(european, "y"), *csv),
        "read_table, DataFrame": (lambda: lib.read_table(data, "y"), *csv),
        "Polynomial": (
            lambda: lib.Polynomial(9).fit(x, y),
            "NumPy's Polynomial.fit",
            lambda: np.polynomial.Polynomial.fit(x["x0"], y, 9),
        ),
        "NeuralNet": (
            lambda: lib.NeuralNet(4, random_state=0).fit(x, y),
            "MLPRegressor",
            lambda: network.fit(x, y),
        ),
        "compare_fits": (lambda: lib.compare_fits({1: smaller, 2: fit}), *ols),
        "robust_cov": (lambda: lib.robust_cov(fit), *hc3),
        "compare_standard_errors": (lambda: lib.compare_standard_errors(fit, lags=4), *hc3),
        "delta_method": (lambda: lib.delta_method(fit, lambda b: b["x0"] / b["x1"]), *ols),
        "diagnose, no plot": (lambda: lib.diagnose(fit, plot=False), *ols),
        "diagnose": (drawn(lambda: lib.diagnose(fit)),),
        "best_subsets": (lambda: lib.best_subsets(X, y), *ols),
        "stepwise": (lambda: lib.stepwise(X, y, direction="both"), *ols),
        "SubsetSelector": (lambda: lib.SubsetSelector("forward").fit(X, y), *ols),
        "bootstrap_errors": (lambda: lib.bootstrap_errors(models, x, y, resamples=20, rng=0),),
        "cross_validate_models": (
            lambda: lib.cross_validate_models({1: LinearRegression()}, X, y, cv=folds),
            "cross_validate",
            lambda: cross_validate(LinearRegression(), X, y, cv=folds, return_train_score=True),
        ),
        "one_standard_error": (lambda: lib.one_standard_error(errors),),
        "corrected_t_test": (lambda: lib.corrected_t_test(errors, 0, 1, ratio=0.25),),
        "use_style": (lib.use_style,),
        "plot_fits": (drawn(lambda: lib.plot_fits(x, y, grid, {"Sine": np.sin(grid)})),),
        "plot_error_boxes": (drawn(lambda: lib.plot_error_boxes(errors, "val_mse", ylabel="MSE")),),
        "plot_error_curves": (
            drawn(lambda: lib.plot_error_curves(X.iloc[: rows // 100, :3], xlabel="Degree")),
        ),
    }


def seconds(work: Work) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main(names: list[str]) -> None:
    print(f"{'function':26}{'rows':>8}{'seconds':>10}{'times':>8}  as long as")
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {FOLDER_VARIABLE: folder, BATCH_VARIABLE: "1"}
        Path(folder, "data").mkdir()
        for rows in (SMALL, LARGE):
            for name, (work, *other) in cases(rows, Path(folder)).items():
                if not names or name.partition(",")[0] in names:
                    ours = seconds(work)
                    beside = f"{ours / seconds(other[1]):8.1f}  {other[0]}" if other else ""
                    print(f"{name:26}{rows:8}{ours:10.4f}{beside}", flush=True)
        size = Path(folder, "data", f"table{LARGE}.csv").stat().st_size
    print(f"The large file has {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    plt.switch_backend("agg")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:])
