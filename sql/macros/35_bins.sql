-- Bins let a search for cutoffs sort only the scores that can win. One pass totals each bin, and
-- bounds what a cutoff inside it could achieve. Where that cannot reach the best bin edge, all of the
-- bin's rows take its lowest score and become one point. The reference sweep does the rest.
-- Rows are read more than once, so the caller materializes them.

-- Spreads out scores that crowd near the centre. Each step is correctly rounded and so keeps their order.
CREATE OR REPLACE MACRO sqlroc_fourth_root(x) AS
CASE WHEN x < 0 THEN -sqrt(sqrt(-x)) ELSE sqrt(sqrt(x)) END;

CREATE OR REPLACE MACRO sqlroc_bin(score, centre, scale) AS
CAST(sqlroc_fourth_root(score - centre) * scale AS INTEGER);

CREATE OR REPLACE MACRO sqlroc_bin_scale(input_rows) AS TABLE
WITH extent AS (
    SELECT min(score) AS low, max(score) AS high, count(*)::DOUBLE / approx_count_distinct(hash(grp)) AS group_size
    FROM query_table(input_rows)
)
SELECT
    sqlroc_clamp(0, low, high) AS centre,
    coalesce(sqlroc_ratio(
        least(5 * sqrt(group_size), group_size / 20),
        sqlroc_fourth_root(high - centre) - sqlroc_fourth_root(low - centre)
    ), 0) AS scale
FROM extent;

CREATE OR REPLACE MACRO sqlroc_with_bins(input_rows, bin_scale) AS TABLE
SELECT r.*, sqlroc_bin(r.score, s.centre, s.scale) AS bin
FROM query_table(input_rows) AS r, query_table(bin_scale) AS s;

-- An aggregate: the sum of the positive values alone.
CREATE OR REPLACE MACRO sqlroc_upside(x) AS (sqlroc_total(abs(x)) + sqlroc_total(x)) / 2;

-- Bounds are widened by this share, far more than the slack of a tie, so that no equal optimum is lost.
CREATE OR REPLACE MACRO sqlroc_margin() AS 1e-9;

-- `verdicts` has grp, bin, low and can_win.
CREATE OR REPLACE MACRO sqlroc_merged_rows(binned_rows, verdicts) AS TABLE
SELECT r.* EXCLUDE (bin) REPLACE (CASE WHEN v.can_win THEN r.score ELSE v.low END AS score)
FROM query_table(binned_rows) AS r
JOIN query_table(verdicts) AS v ON r.bin IS NOT DISTINCT FROM v.bin AND r.grp IS NOT DISTINCT FROM v.grp;
