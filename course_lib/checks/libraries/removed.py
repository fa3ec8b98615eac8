"""What Colab's libraries have and the grader's lack.

tests/colab/list_removed.py writes this file.
"""

GRADER_VERSIONS = {
    "numpy": (2, 4),
    "pandas": (3, 1),
    "scipy": (1, 17),
    "sklearn": (1, 9),
    "matplotlib": (3, 11),
    "seaborn": (0, 13),
    "statsmodels": (0, 15),
}
REMOVED = {
    "numpy": """
        array2string(style=) column_stack(x=) corrcoef(bias=) corrcoef(ddof=) diagflat(x=)
        dstack(x=) hsplit(x=) hstack(x=) nanpercentile(interpolation=) nanquantile(interpolation=)
        ndarray.itemset ndarray.newbyteorder ndarray.ptp ndarray.tostring numpy.in1d numpy.trapz
        percentile(interpolation=) reshape(newshape=) row_stack(x=) save(fix_imports=) stack(x=)
        vstack(x=)
    """,
    "pandas": """
        Categorical(fastpath=) DataFrame.applymap DataFrame.backfill DataFrame.bool DataFrame.first
        DataFrame.last DataFrame.pad DataFrame.swapaxes DataFrame.to_gbq DataFrameGroupBy.dtypes
        DataFrameGroupBy.fillna DataFrameGroupBy.grouper DatetimeIndex(closed=)
        DatetimeIndex(normalize=) Index.format Index.holds_integer Index.is_boolean
        Index.is_categorical Index.is_floating Index.is_integer Index.is_interval Index.is_numeric
        Index.is_object Index.sort MultiIndex(dtype=) PeriodIndex(ordinal=) Series(fastpath=)
        Series.backfill Series.bool Series.first Series.last Series.pad Series.ravel Series.swapaxes
        Series.view SeriesGroupBy.fillna SeriesGroupBy.grouper TimedeltaIndex(closed=)
        TimedeltaIndex(unit=) align(broadcast_axis=) align(fill_axis=) align(limit=) align(method=)
        bfill(downcast=) ewm(axis=) expanding(axis=) ffill(downcast=) fillna(downcast=)
        fillna(method=) get_group(obj=) groupby(axis=) pandas.read_gbq pandas.value_counts
        pct_change(axis=) pct_change(limit=) read_csv(date_parser=) read_csv(delim_whitespace=)
        read_csv(infer_datetime_format=) read_csv(keep_date_col=) read_csv(verbose=)
        read_excel(date_parser=) read_table(date_parser=) read_table(delim_whitespace=)
        read_table(infer_datetime_format=) read_table(keep_date_col=) read_table(verbose=)
        replace(limit=) replace(method=) resample(axis=) resample(kind=) rolling(axis=)
        to_datetime(infer_datetime_format=) types.is_interval
    """,
    "scipy": """
        linalg.kron special.clpmn special.lpmn special.lpn special.sph_harm stats.find_repeats
        ttest_ind(permutations=) ttest_ind(random_state=)
    """,
    "sklearn": """
        AdaBoostClassifier(algorithm=) ColumnTransformer(force_int_remainder_cols=)
        ElasticNetCV(n_alphas=) LassoCV(n_alphas=) LogisticRegression(multi_class=)
        LogisticRegressionCV(multi_class=) MultiTaskElasticNetCV(n_alphas=)
        MultiTaskLassoCV(n_alphas=) RidgeCV(store_cv_values=) RidgeClassifierCV(store_cv_values=)
        RocCurveDisplay(estimator_name=) TheilSenRegressor(copy_X=)
        as_float_array(force_all_finite=) brier_score_loss(y_prob=) check_X_y(force_all_finite=)
        check_array(force_all_finite=) class_likelihood_ratios(raise_warning=)
        fowlkes_mallows_score(sparse=) learning_curve(fit_params=)
        make_column_transformer(force_int_remainder_cols=) permutation_test_score(fit_params=)
        pipeline.METHODS pipeline.contextmanager precision_recall_curve(probas_pred=) utils.Sequence
        utils.msg utils.parallel_backend utils.register_parallel_backend utils.tosequence
        validation_curve(fit_params=)
    """,
    "matplotlib": """
        Axes.plot_date boxplot(labels=) cm.get_cmap colors.Sized pyplot.plot_date
    """,
}
