"""Times the network experiment three ways, on the same resamples: python benchmarks/network.py

Every contender fits H = 4, 8 and 16 to 300 resamples of 90 rows, for at most 100 iterations, and
computes the errors. The contenders take turns, and each one's best round counts. Start-up and
imports are not timed. R is measured if Rscript and its nnet package are installed.
"""

import os
import shutil
import subprocess
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from course_lib import NeuralNet, bootstrap_errors, load
from course_lib.batch import BATCH_VARIABLE

WIDTHS = (4, 8, 16)
ROUNDS = 3
DATA = load("network")
RESAMPLES = np.random.default_rng(0).integers(len(DATA), size=(300, 90))


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    medians: np.ndarray  # a row for each width: training SSE, validation SSE


def timed(work: Callable[[], np.ndarray]) -> Run:
    wall, cpu = time.perf_counter(), time.process_time()
    medians = work()
    return Run(time.perf_counter() - wall, time.process_time() - cpu, medians)


def with_course_lib(resamples: int | np.ndarray = RESAMPLES) -> np.ndarray:
    models = {width: NeuralNet(width) for width in WIDTHS}
    errors = bootstrap_errors(models, DATA["x"], DATA["y"], resamples=resamples, size=90, rng=0)
    return errors.groupby("model")[["train_sse", "val_sse"]].median().to_numpy()


def with_scikit_learn() -> np.ndarray:
    X, y = DATA[["x"]].to_numpy(), DATA["y"].to_numpy()
    errors = np.empty((len(RESAMPLES), len(WIDTHS), 2))
    # One thread is its best case: on matrices this small, more only get in the way.
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        threadpool_limits(1),
    ):
        for seed, rows in enumerate(RESAMPLES):
            for place, width in enumerate(WIDTHS):
                network = MLPRegressor(
                    hidden_layer_sizes=(width,),
                    activation="logistic",
                    solver="lbfgs",
                    alpha=0,
                    max_iter=100,
                    random_state=seed,
                )
                squared = (y - network.fit(X[rows], y[rows]).predict(X)) ** 2
                errors[seed, place] = squared[rows].sum(), np.delete(squared, rows).sum()
    return np.median(errors, axis=0)


def has_nnet() -> bool:
    probe = ["Rscript", "-e", "library(nnet)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def run_r() -> Run:
    with tempfile.TemporaryDirectory() as folder:
        DATA.to_csv(Path(folder, "points.csv"), index=False)
        np.savetxt(Path(folder, "resamples.txt"), RESAMPLES, fmt="%d")
        command = ["Rscript", str(Path(__file__).with_suffix(".R")), folder, *map(str, WIDTHS)]
        lines = np.loadtxt(subprocess.check_output(command, encoding="utf-8").splitlines())
    return Run(lines[:, 0].sum(), lines[:, 1].sum(), lines[:, 2:])


def compare() -> pd.DataFrame:
    contenders = {
        "bootstrap_errors": lambda: timed(with_course_lib),
        "MLPRegressor loop": lambda: timed(with_scikit_learn),
    }
    if has_nnet():
        contenders["R nnet loop"] = run_r
    else:
        print("R's nnet is not installed, so it is not measured.")
    rounds = [[contender() for contender in contenders.values()] for _ in range(ROUNDS)]
    best = [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]
    rows = [
        {
            "seconds": run.seconds,
            "CPU seconds": run.cpu_seconds,
            "times as long": run.seconds / best[0].seconds,
            "median train SSE": " ".join(f"{sse:.2f}" for sse in run.medians[:, 0]),
            "median val SSE": " ".join(f"{sse:.2f}" for sse in run.medians[:, 1]),
        }
        for run in best
    ]
    return pd.DataFrame(rows, index=list(contenders))


def growth(resamples: int) -> dict[str, float]:
    seconds = min(timed(lambda: with_course_lib(resamples)).seconds for _ in range(ROUNDS))
    tracemalloc.start()  # in a run of its own, since tracing is slow
    with_course_lib(resamples)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return {"resamples": resamples, "seconds": seconds, "peak MB allocated": peak / 1e6}


if __name__ == "__main__":
    os.environ[BATCH_VARIABLE] = "1"
    print(f"{len(RESAMPLES)} resamples at H = {WIDTHS}, best of {ROUNDS} rounds")
    print(compare().round(2).to_string(), end="\n\n")
    print(pd.DataFrame([growth(300), growth(3000)]).round(2).to_string(index=False))
