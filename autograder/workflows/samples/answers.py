"""Typical answers to the homework, each with the points that the marking scheme promises it.

The points are stated here, so that they check the grader and do not come from it.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    body: str
    points: float


_WIDTHS = 'sse["val_h4"], sse["val_h8"], sse["val_h16"]'
_PAIR = 'sse["val_h4"], sse["val_h8"]'
_FIT = "fitted = np.polyval(np.polyfit(x[rows], y[rows], 9), x)\nsquares = (y - fitted) ** 2\n"
_UNSEEN = "unseen = np.setdiff1d(np.arange(len(x)), rows)\n"

# For each exercise, the first answer is a right one.
ANSWERS = {
    "anova": [
        Answer(f"return stats.f_oneway({_WIDTHS}).pvalue", 3),
        Answer(f"_, p = stats.friedmanchisquare({_WIDTHS})\nreturn p", 3),
        Answer(f"return stats.kruskal({_WIDTHS}).pvalue", 3),
        Answer(f'return stats.f_oneway(sse["val_h0"], {_WIDTHS}).pvalue', 0),
        Answer(f"return stats.f_oneway({_WIDTHS.replace('val', 'train')}).pvalue", 0),
    ],
    "anova_conclusion": [
        Answer('if p < 0.05:\n    return "b"\nreturn "d"', 1),
        Answer('return "b" if p < 0.05 else "a"', 0),
        Answer('return "c" if p < 0.05 else "d"', 0),
    ],
    "t_test": [
        Answer(f'return stats.ttest_rel({_PAIR}, alternative="less").pvalue', 3),
        Answer(f'return stats.wilcoxon({_PAIR}, alternative="less").pvalue', 3),
        Answer(f"return stats.ttest_rel({_PAIR}).pvalue", 0),
        Answer(f'return stats.ttest_ind({_PAIR}, alternative="less").pvalue', 1.5),
        Answer(f"return stats.ttest_rel({_PAIR}).pvalue / 2", 1.5),
    ],
    "t_test_conclusion": [
        Answer('return "c" if p < 0.05 else "a"', 1),
        Answer('return "e" if p < 0.05 else "a"', 0),
        Answer('return "c" if p < 0.05 else "d"', 0),
    ],
    "polynomial": [
        Answer(f"{_FIT}{_UNSEEN}return squares[rows].sum(), squares[unseen].sum()", 4),
        Answer(f"{_FIT}return squares[rows].sum(), squares[-rows].sum()", 0),
        Answer(f"{_FIT}{_UNSEEN}return squares[rows].mean(), squares[unseen].mean()", 2),
    ],
    "boxplot": [
        Answer('sse.drop(columns="n_val").boxplot(rot=45)\nplt.yscale("log")', 4),
        Answer('plt.boxplot(np.log(sse.filter(regex="^(train|val)_")))', 4),
        Answer("sse.boxplot(rot=45)", 2),
        Answer('sse.filter(regex="^val_").boxplot()', 2),
    ],
}

# A sentence for each of the rubric's four points.
DISCUSSION = [
    "The median validation SSE is about 3.4 for $H = 4$ and 3.6 for the polynomial.",
    "The polynomial's worst resample is twice as bad, since it must extrapolate at the ends.",
    "My paired test gave p < 0.05. That describes these 100 points, not new data.",
    "The truth here is itself a network, and there is only one predictor.",
]
