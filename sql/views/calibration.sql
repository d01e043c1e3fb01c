-- A stray score, such as a sentinel, is no probability and is left out. NaN stays, to be refused.
SELECT {groups}bin, n, mean_score, observed_rate, bin_low, bin_high, ci_low, ci_high
FROM calibration_table(
    'sqlroc_judged', {label},
    CASE WHEN isfinite(TRY_CAST({score} AS DOUBLE)) AND {score} NOT BETWEEN 0 AND 1 THEN NULL ELSE {score} END,
    strategy := 'quantile'{options}
)
