-- Evenly spaced thresholds from low to high, steps + 1 of them, for threshold_sweep and
-- decision_curve. They equal the decimals that you would type: the fourth of threshold_grid(10) is 0.3.
CREATE OR REPLACE MACRO threshold_grid(steps, low := 0, high := 1) AS
CASE
    WHEN sqlroc_check_whole('steps', steps, 1, 1000000) AND sqlroc_expect(
        sqlroc_double(low) < sqlroc_double(high) AND isfinite(sqlroc_double(high) - sqlroc_double(low)),
        'high', high, 'a finite number above low.')
    THEN list_transform(
        -- A constant list is made before the check runs, so it must stay short.
        generate_series(0, CASE WHEN sqlroc_double(steps) <= 1000000 THEN CAST(steps AS BIGINT) END),
        lambda sqlroc_step: CASE sqlroc_step
            WHEN 0 THEN sqlroc_double(low)
            WHEN steps THEN sqlroc_double(high)
            -- Printing 15 digits of the larger end removes the noise of binary arithmetic.
            ELSE 0 + CAST(printf(
                '%.' || greatest(0, 14 - floor(log10(greatest(abs(low), abs(high))))::INTEGER) || 'f',
                sqlroc_double(low) + (sqlroc_double(high) - sqlroc_double(low)) * sqlroc_step / steps
            ) AS DOUBLE)
        END
    )
END;
