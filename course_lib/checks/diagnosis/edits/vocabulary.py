"""Functions, attributes and options that beginners take for one another."""

# Each family has the question that a tutor would ask. Its members are in order of popularity.
_FAMILIES = {
    "sum mean": "Is a total needed here, or an average?",
    "mean median": "Which kind of average is asked for?",
    "sum len count size cumsum prod count_nonzero": "What exactly should be added up or counted?",
    "std var sem": "Which measure of spread is needed here?",
    "scale_ var_ mean_": "Which property of the columns is needed here?",
    "cdf sf pdf pmf": "Is a density needed, or an area? On which side?",
    "ppf isf cdf": "From a value to a probability, or the other way? In which tail?",
    "logpdf pdf": "Is it on the right scale?",
    "log log10 log2 log1p": "Which logarithm is asked for?",
    "log exp sqrt square abs": "Which transformation does the formula have?",
    "min max": "Which end is the best one here?",
    "argmin argmax idxmin idxmax": "Which end is best? Is a label needed, or a position?",
    "min argmin idxmin": "Is the value needed, or where it is?",
    "max argmax idxmax": "Is the value needed, or where it is?",
    "minimum maximum min max": "Should it work entry by entry, and keep which of the two?",
    "nsmallest nlargest head tail": "Which end is the best one here?",
    "sort argsort unique": "Are values needed or positions, and do repeats count?",
    "quantile percentile": "One takes shares, and the other percentages.",
    "floor ceil round": "Which way should it round?",
    "any all": "Must every entry pass, or just one?",
    "sin cos": "Compare it with the formula.",
    "expit tanh exp": "Which function does the exercise name?",
    "dot outer multiply": "Which kind of product does the formula have?",
    "diag trace diagonal": "Which part of the matrix is needed?",
    "eye ones zeros": "What should its entries be?",
    "ones_like zeros_like": "What should its entries be?",
    "column_stack vstack hstack": "Should the pieces become rows or columns?",
    "corr cov": "Should the result depend on the units?",
    "corrcoef cov": "Should the result depend on the units?",
    "pearsonr spearmanr": "Which correlation is asked for?",
    "diff pct_change shift": "Which kind of change is asked for?",
    "append extend": "Is one item added, or several?",
    "comb perm": "Does the order matter?",
    "loc iloc": "Are these labels or positions?",
    "index columns values": "Which part of the table is needed?",
    "transform fit_transform": "Which rows should it learn from?",
    "predict predict_proba decision_function": "Are classes needed, or probabilities?",
    "ttest_rel ttest_ind": "Are the samples paired?",
    "t norm chi2 f": "Which distribution does the statistic have?",
    "ssr ess mse_resid scale centered_tss mse_model": "Look up what the attribute holds.",
    "rsquared rsquared_adj": "Look up what the attribute holds.",
    "aic bic llf": "Which criterion is asked for?",
    "params bse pvalues tvalues": "Look up what the attribute holds.",
    "resid fittedvalues resid_pearson": "Look up what the attribute holds.",
    "resid_studentized_internal resid_studentized_external hat_matrix_diag": (
        "Look up what the attribute holds."
    ),
    "df_resid df_model nobs": "Look up what the attribute holds.",
    "pvalue statistic": "Which part of the test's result is asked for?",
    "slope intercept stderr rvalue": "Which part of the fit is asked for?",
    "coef_ intercept_": "Which part of the fit is asked for?",
    "KFold StratifiedKFold TimeSeriesSplit": "Which kind of split is asked for?",
    "Ridge Lasso LinearRegression": "Which model is asked for?",
    "StandardScaler MinMaxScaler": "Which scaling is asked for?",
    "mean_squared_error mean_absolute_error root_mean_squared_error r2_score": (
        "Which measure of error is asked for?"
    ),
    "plot scatter": "Should the points be joined?",
}
FAMILIES = [(words.split(), question) for words, question in _FAMILIES.items()]

OPTIONS = [
    words.split()
    for words in (
        "a b c d e",
        "less greater two-sided",
        "aic bic cv",
        "hc3 hc0 hc1 hc2 hac nonrobust",
        "uniform distance quantile",
        "forward backward",
        "left right both neither",
        "mean median sum std var",
        "rmse mae mse",
        "first last",
        "obs_ci_lower mean_ci_lower obs_ci_upper mean_ci_upper",
        "neg_mean_squared_error neg_root_mean_squared_error neg_mean_absolute_error r2",
        "neg_log_loss accuracy roc_auc",
    )
]

# Settings whose default is often not what is wanted, by the functions that take them.
KEYWORDS = {
    "std var sem cov zscore nanstd nanvar": ["ddof=1", "ddof=0"],
    "std var sum mean median min max argmin argmax argsort sort any all quantile": [
        "axis=0",
        "axis=1",
    ],
    "zeros zeros_like empty_like full full_like array": ["dtype=float"],
    "ttest_ind": ["equal_var=False"],
    "ttest_ind ttest_rel ttest_1samp wilcoxon": ["alternative='less'", "alternative='greater'"],
    "chi2_contingency": ["correction=False"],
    "fit": ["use_t=True", "cov_type='HC3'"],
    "conf_int": ["obs=True"],
    "sort_values": ["ascending=False"],
    "sorted": ["reverse=True"],
    "get_dummies": ["drop_first=True"],
    "groupby value_counts": ["dropna=False"],
    "cov corrcoef": ["rowvar=False"],
    "enumerate": ["start=1"],
    "KNeighborsRegressor": ["weights='distance'"],
    "SplineTransformer": ["knots='quantile'"],
    "DecisionTreeRegressor GradientBoostingRegressor": ["max_depth=1"],
    "cross_val_score GridSearchCV": ["scoring='neg_mean_squared_error'", "scoring='neg_log_loss'"],
}
