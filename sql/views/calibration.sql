-- A stray score counts as the nearer of 0 and 1. NaN stays, to be refused.
SELECT {groups}bin, n, mean_score, observed_rate, bin_low, bin_high, ci_low, ci_high
FROM calibration_table(
    '{judged}', {label},
    CASE WHEN isfinite(TRY_CAST({score} AS DOUBLE)) THEN least(greatest({score}, 0), 1) ELSE {score} END,
    strategy := 'quantile'{options}
)
