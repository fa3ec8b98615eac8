"""Time the subset searches: python benchmarks/selection.py"""

import time

import numpy as np
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from course_lib import best_subsets, stepwise

BY_CV = {"criterion": "cv", "cv": KFold(10, shuffle=True, random_state=0)}
CASES = [
    ("best subset, BIC", 200, 15, best_subsets, {}),
    ("best subset, BIC", 100_000, 15, best_subsets, {}),
    ("best subset, BIC", 200, 20, best_subsets, {}),
    ("best subset, BIC, up to 2", 50, 500, best_subsets, {"max_size": 2}),
    ("best subset, 10-fold", 200, 15, best_subsets, BY_CV),
    ("forward, BIC, up to 20", 100, 500, stepwise, {"max_size": 20}),
    ("forward, 10-fold, up to 20", 100, 500, stepwise, {"max_size": 20, **BY_CV}),
    ("both, AIC", 1000, 100, stepwise, {"direction": "both", "criterion": "aic"}),
    ("backward, BIC", 1000, 100, stepwise, {"direction": "backward"}),
]


def main():
    rng = np.random.default_rng(0)
    print(f"{'search':28}{'rows':>8}{'predictors':>12}{'CPU seconds, best of 3':>24}")
    for name, n, p, search, settings in CASES:
        X = rng.normal(size=(n, p))
        y = X[:, :3].sum(axis=1) + rng.normal(size=n)
        times = []
        for _ in range(3):
            start = time.process_time()
            search(X, y, **settings)
            times.append(time.process_time() - start)
        print(f"{name:28}{n:8}{p:12}{min(times):24.3f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
