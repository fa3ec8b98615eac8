"""The messy analysis of 18_review: two questions on the raw table `heating`."""

from itertools import product

from autograder.exercises.heating_export import UNREAD, other_export
from autograder.exercises.review_sections import ADJUSTING, GROUPS, ROWS_DROPPED, SCALES, see
from autograder.scheme import Mistake, Variables

ODD_ROWS = see("08_regression_diagnostics", "Does one row decide the result?")
RAW_TABLE = see("16_what_coefficients_mean", "Check a raw table first")
OTHER_DATA = {"heating": other_export}

# Each fault of the table: the line of code that mends it, and what to say if it is left in.
COPIES = "copied rows"
CODES = "unread meters"
UNITS = "two units"
MENDS = {
    COPIES: "rows = rows.drop_duplicates()",
    CODES: f"rows = rows[rows['reading'] != {UNREAD}]",
    UNITS: "rows = rows.assign(kwh=rows['reading'] * np.where(rows['unit'] == 'MWh', 1000, 1))",
}
SIGNS = {
    COPIES: "Some apartments count twice: compare the number of rows with that of apartments.",
    CODES: "Some of the values that you use are not readings: look at the largest ones.",
    UNITS: "Your readings are not all on one scale: look at the smallest ones.",
}


def table_with(*faults: str) -> str:
    """Code that makes the table `rows`, with these faults left in."""
    mends = [line for fault, line in MENDS.items() if fault not in faults]
    return "\n".join(["rows = heating.assign(kwh=heating['reading'])", *mends, ""])


def signs_of(*faults: str) -> str:
    return " ".join(SIGNS[fault] for fault in faults) + RAW_TABLE


SUMMARY = "apartments_read, mean_kwh = len(rows), rows['kwh'].mean()"
ONLY_KWH = "rows = rows[rows['unit'] == 'kWh']\n"
LEFT_IN = [
    *((fault,) for fault in MENDS),
    (COPIES, CODES),
    (COPIES, UNITS),
    (CODES, UNITS),
    (COPIES, CODES, UNITS),
]

HEATING_USE = Variables(
    id="heating_use",
    points=3,
    names=["apartments_read", "mean_kwh"],
    other_data=OTHER_DATA,
    message="You found the copied rows, the code for an unread meter, and the two units. None of "
    "them would have raised an error. Tell the client what you removed, and why.",
    mistakes=[
        *(
            Mistake(
                f"{' and '.join(faults)} left in",
                table_with(*faults) + SUMMARY,
                signs_of(*faults),
                share=(3 - len(faults)) / 3,
            )
            for faults in LEFT_IN
        ),
        *(
            Mistake(
                " and ".join(["new meters dropped", *faults]),
                table_with(*faults) + ONLY_KWH + SUMMARY,
                " ".join(
                    [
                        *(SIGNS[fault] for fault in faults),
                        "You dropped the smallest readings, but they are real: read their rows.",
                    ]
                )
                + ROWS_DROPPED,
                share=(2 - len(faults)) / 3,
            )
            for faults in [(), (COPIES,), (CODES,), (COPIES, CODES)]
        ),
        Mistake(
            "every copy dropped",
            table_with(COPIES) + "rows = rows.drop_duplicates(keep=False)\n" + SUMMARY,
            "An apartment that was listed twice is now not listed at all. Keep one of its rows."
            + ROWS_DROPPED,
            share=2 / 3,
        ),
        Mistake(
            "unread meters counted",
            table_with() + SUMMARY + "\napartments_read = heating['apartment'].nunique()",
            "The mean is right, but the count includes apartments that have no reading."
            + ROWS_DROPPED,
            share=2 / 3,
        ),
        Mistake(
            "large readings trimmed",
            [
                table_with() + f"use = rows['kwh']\nrows = rows[use <= {limit}]\n" + SUMMARY
                for limit in (
                    "use.mean() + 3 * use.std()",
                    "use.quantile(0.75) + 1.5 * stats.iqr(use)",
                )
            ],
            "You also dropped the largest real readings. Use is skewed, and a large value is not "
            "by itself an error." + ODD_ROWS,
            share=2 / 3,
        ),
    ],
    otherwise="Keep each real reading once, and nothing else. Look at every column's range and "
    "commonest values." + RAW_TABLE,
    hints=[
        "Do not trust the table. What should be true of each column, and is it?",
        "Try `describe`, `value_counts`, `nunique` and a histogram, before you fit anything.",
        "Look again after each repair, since one fault can hide another." + RAW_TABLE,
    ],
)

CLUSTERED = "fit(cov_type='cluster', cov_kwds={'groups': rows['building']})"
INDEPENDENT = "fit()"
AREAS = (" + np.log(area_m2)", " + area_m2")
IN_PERCENT = "100 * (1 - np.exp(gaps))"


def saving_by(fit: str, *, table: str = table_with(), percent: str = IN_PERCENT) -> str:
    """Code for the whole cell. `gaps` holds the slope, then its interval from the top down."""
    return (
        f"{table}rows = rows.assign(treated=1 * (rows['insulated'] == 'yes'))\n"
        f"fit = {fit}\n"
        "gaps = np.array([fit.params['treated'], *fit.conf_int().loc['treated'][::-1]])\n"
        f"saving, saving_low, saving_high = {percent}"
    )


def in_logs(area: str = AREAS[0], errors: str = CLUSTERED) -> str:
    return f"smf.ols('np.log(kwh) ~ treated{area}', rows).{errors}"


def with_either_error(percent: str) -> list[str]:
    return [saving_by(in_logs(errors=it), percent=percent) for it in (CLUSTERED, INDEPENDENT)]


BUILDINGS = "rows.assign(log=np.log(rows['kwh'])).groupby('building').mean(numeric_only=True)"
NEIGHBORS = "Your interval is far too narrow: it takes every apartment as fresh evidence."
UNALIKE = "You compare apartments that differed before any insulation. How were buildings chosen?"

INSULATION_SAVING = Variables(
    id="insulation_saving",
    points=5,
    names=["saving", "saving_low", "saving_high"],
    within=2,
    other_data=OTHER_DATA,
    message="You compared apartments of one size, on a scale of percents, and counted buildings as "
    "the evidence. The table was simulated, with a true saving of 26%.",
    also_right=[
        saving_by(f"smf.ols('log ~ treated + np.log(area_m2)', {BUILDINGS}).fit()"),
        saving_by(f"smf.ols('np.log(kwh) ~ treated + area_m2', {BUILDINGS}).fit()"),
        saving_by(f"smf.ols('np.log(kwh / area_m2) ~ treated', rows).{CLUSTERED}"),
        saving_by(
            "smf.mixedlm('np.log(kwh) ~ treated + np.log(area_m2)', rows, groups='building').fit()"
        ),
        saving_by(in_logs(), table=table_with() + ONLY_KWH),  # the first question charges for this
    ],
    mistakes=[
        Mistake(
            "apartments taken as independent",
            [saving_by(in_logs(area, INDEPENDENT)) for area in AREAS],
            f"The estimate is sound. {NEIGHBORS} What did the lottery draw?{GROUPS}",
            share=0.6,
        ),
        Mistake("size left out", saving_by(in_logs("")), UNALIKE + ADJUSTING, share=0.4),
        Mistake(
            "size left out, and apartments taken as independent",
            saving_by(in_logs("", INDEPENDENT)),
            f"{UNALIKE} {NEIGHBORS}{ADJUSTING}",
            share=0.2,
        ),
        Mistake(
            "a level for each building",
            [
                saving_by(in_logs(f"{area} + C(building)", errors))
                for area, errors in product(AREAS, (CLUSTERED, INDEPENDENT))
            ],
            "A level for each building compares apartments within one, where insulation never "
            "varies. So this slope means nothing. Allow for buildings in another way." + GROUPS,
            share=0.2,
        ),
        Mistake(
            "log points read as percent",
            with_either_error("-100 * gaps"),
            "This is a gap in logs, times 100. At this size, that is not a percent." + SCALES,
            share=0.4,
        ),
        Mistake(
            "percent of the wrong group",
            with_either_error("100 * (np.exp(-gaps) - 1)"),
            "This says how much more an apartment uses without insulation. A cut is a percent of "
            "the use before it." + SCALES,
            share=0.4,
        ),
        Mistake(
            "ends swapped",
            saving_by(in_logs(), percent=f"({IN_PERCENT})[[0, 2, 1]]"),
            "The numbers are right, but `saving_low` is above `saving_high`. The lowest slope is "
            "the largest saving." + SCALES,
            share=0.8,
        ),
        Mistake(
            "change, not saving",
            [
                code
                for order in ("[0, 1, 2]", "[0, 2, 1]")
                for code in with_either_error(f"-({IN_PERCENT})[{order}]")
            ],
            "This is the change in use, which is negative. Give a cut of a fifth as 20." + SCALES,
            share=0.4,
        ),
        Mistake(
            "fraction, not percent",
            saving_by(in_logs(), percent=f"{IN_PERCENT} / 100"),
            "These numbers are all near 0, as fractions or logs are. Give a cut of a fifth as 20."
            + SCALES,
        ),
        Mistake(
            "gap in kWh, over a mean",
            [
                saving_by(
                    f"smf.ols('kwh ~ treated + area_m2', rows).{errors}",
                    percent="-100 * gaps / rows.loc[rows['treated'] == 0, 'kwh'].mean()",
                )
                for errors in (CLUSTERED, INDEPENDENT)
            ],
            "This takes one gap in kWh for all sizes, and divides it by the mean of the "
            "uninsulated apartments, which are the smaller ones. Fit on a scale where a slope "
            "is a ratio." + SCALES,
            share=0.4,
        ),
        *(
            Mistake(
                f"{' and '.join(faults)} left in",
                [
                    saving_by(in_logs(area, errors), table=table_with(*faults, *copies))
                    for area, errors, copies in product(
                        (AREAS[0], ""), (CLUSTERED, INDEPENDENT), ((), (COPIES,))
                    )
                ],
                "The table comes before the model. " + signs_of(*faults),
            )
            for faults in [(CODES,), (UNITS,), (CODES, UNITS)]
        ),
    ],
    otherwise="Start from a table that passes the first question. Then ask what scale suits a "
    "percent, which apartments are comparable, and which are independent." + ADJUSTING,
    hints=[
        "Read the client's account again. Each sentence about the design bears on the analysis.",
        "Compare the two groups in every column. Then plot your residuals against every column.",
        "Settle the scale, what is held fixed, and what is independent, in that order." + ADJUSTING,
    ],
)
