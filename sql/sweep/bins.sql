-- Most questions need few points. So the rows are totalled in bins and the bins are swept: a bin's lowest score
-- is a real point with exact counts. Only the bins that the question needs are opened, and their scores swept
-- beside the others' totals. Bins decide how long that takes, never the answer.

-- The columns that the plan needs. It reads the rows twice, so callers keep a copy of these: the "kept rows". Both
-- readings then agree even if the source changes.
CREATE OR REPLACE MACRO sqlroc_narrow(input_rows) AS TABLE
SELECT grp, key, is_pos, score, is_float, weight, cost_flagged, cost_passed, cost_reviewed FROM query_table(input_rows);

-- What sqlroc_rounded needs in order to keep this many of a DOUBLE's 53 binary digits.
CREATE OR REPLACE MACRO sqlroc_splitter(digits) AS power(2, 53 - digits) + 1;

-- Rounds x to fewer binary digits (Veltkamp's method). It is several times quicker than a logarithm.
CREATE OR REPLACE MACRO sqlroc_rounded(x, splitter) AS x * splitter - (x * splitter - x);

-- A score's bin is the score rounded, so bins get finer towards 0. It is "blind" because it needs no look at the other
-- scores. Probabilities also crowd below 1, so there the distance from 1 is rounded. Beyond 1e290 the rounding would
-- overflow, so all such scores of one sign share a bin.
CREATE OR REPLACE MACRO sqlroc_blind_bin(score, splitter) AS
CASE
    WHEN abs(score) < 0.5 THEN sqlroc_rounded(score, splitter)
    WHEN abs(score) <= 1 THEN sign(score) * (1 - sqlroc_rounded(1 - abs(score), splitter))
    WHEN abs(score) <= 1e290 THEN sqlroc_rounded(score, splitter)
    ELSE sign(score) * 2e290
END;

-- How fine the bins are, for a question that opens about n_opened bins of each group.
-- Replaceable: takes the kept rows and that number, and gives one row with the splitter for sqlroc_blind_bin.
-- Columns: splitter.
CREATE OR REPLACE MACRO sqlroc_bin_scale(kept_rows, n_opened) AS TABLE
WITH counted AS (
    SELECT sqlroc_ratio(count(*), approx_count_distinct(hash(grp))) AS rows_per_group FROM query_table(kept_rows)
),
balanced AS (
    -- More bins take longer to sweep, and fewer take longer to open. The two costs meet near rows^(2/3) bins for a
    -- question that seeks a peak, and near sqrt(rows * n_opened) for one that opens single bins. A bin should hold at
    -- least 4 rows. The divisors were measured.
    SELECT
        least(
            greatest(power(rows_per_group, 2e0 / 3) / 4, sqrt(rows_per_group * n_opened) / 2), rows_per_group / 4
        ) AS n_bins
    FROM counted CROSS JOIN sqlroc_given AS given
)
-- The bulk of ordinary scores spans about 4 doublings, each of which holds 2^(digits - 1) bins.
SELECT sqlroc_splitter(1 + round(log2(greatest(n_bins / 4, 2)))) AS splitter FROM balanced;

-- The rows, each with its score_bin.
CREATE OR REPLACE MACRO sqlroc_with_bins(kept_rows, bin_scale) AS TABLE
SELECT r.*, sqlroc_blind_bin(score, splitter) AS score_bin
FROM query_table(kept_rows) AS r CROSS JOIN query_table(bin_scale);

-- Each bin as one step, from its lowest `score` to its `high`. Totalling by class first takes one sum a row, not three.
CREATE OR REPLACE MACRO sqlroc_bin_steps(binned_rows) AS TABLE
WITH by_class AS (
    SELECT
        grp, score_bin, is_pos, min(score) AS score, max(score) AS high, bool_or(is_float) AS is_float,
        sqlroc_total(weight) AS n, sqlroc_total(cost_flagged) AS if_flagged, sqlroc_total(cost_passed) AS if_passed,
        sqlroc_total(cost_reviewed) AS if_reviewed, sum(sqlroc_upside(cost_flagged, cost_passed)) AS upside,
        sum(sqlroc_gains(cost_flagged, cost_passed)) AS gains, bool_or(weight = 0) AS has_mark
    FROM query_table(binned_rows)
    GROUP BY grp, score_bin, is_pos
)
SELECT
    grp, score_bin AS bin, min(score) AS score, max(high) AS high, bool_or(is_float) AS is_float,
    bool_or(has_mark) AS has_mark,
    sqlroc_total(CASE WHEN is_pos THEN n ELSE 0 END) AS pos,
    sqlroc_total(CASE WHEN NOT is_pos THEN n ELSE 0 END) AS neg,
    sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS missing,
    sum(if_flagged) AS cost_flagged, sum(if_passed) AS cost_passed, sum(if_reviewed) AS cost_reviewed,
    sum(upside) AS upside, sum(gains) AS gains
FROM by_class
GROUP BY grp, score_bin;

-- The swept bins. The best_ columns are the most that a threshold inside a bin could hope for: that it flags all of
-- the bin's rows that are worth flagging, and none of the others.
CREATE OR REPLACE MACRO sqlroc_bin_points(bin_steps) AS TABLE
SELECT
    *, greatest(fp - neg, 0) AS best_fp, tn + neg AS best_tn,
    greatest(n_flagged - (pos + neg + missing), 0) AS best_flagged,
    total_cost - (cost_flagged - cost_passed) - upside AS best_cost
FROM sqlroc_sweep(bin_steps);

-- The rows that lie in open bins. `grp` comes from the bin and not from the row, so that DuckDB applies a filter on a
-- group before it totals the bins.
-- Replaceable: takes rows with score_bin and bins with is_open, and gives the rows that lie in open bins.
-- Columns: those of binned_rows.
CREATE OR REPLACE MACRO sqlroc_opened_rows(binned_rows, bins) AS TABLE
SELECT r.* REPLACE (b.grp AS grp), b.* EXCLUDE (grp)
FROM query_table(binned_rows) AS r
JOIN query_table(bins) AS b ON b.is_open AND r.score_bin = b.bin AND r.grp IS NOT DISTINCT FROM b.grp;

-- A verdict is a swept bin with is_wanted. These are its columns that opening needs. A bin that holds only one score is
-- never opened, since its point is there already.
CREATE OR REPLACE MACRO sqlroc_narrow_verdicts(verdicts) AS TABLE
SELECT
    coalesce(is_wanted AND score < high, false) AS is_wanted, bin,
    grp, score, high, is_float, pos, neg, missing, cost_flagged, cost_passed, cost_reviewed, upside, gains
FROM query_table(verdicts);

-- Replaceable: takes rows with score_bin and bin points with is_wanted, and gives the counts at each score of the
-- wanted bins and at the lowest score of the others.
-- Columns: grp, score, high, is_float, point, pos, neg, tp, fp, fn, tn, n_flagged, total_cost, n_pos, n_neg, n_missing.
CREATE OR REPLACE MACRO sqlroc_open(binned_rows, verdicts) AS TABLE
WITH judged_bins AS MATERIALIZED (
    SELECT is_wanted AS is_open, * EXCLUDE (is_wanted) FROM sqlroc_narrow_verdicts(verdicts)
),
opened_rows AS (FROM sqlroc_opened_rows(binned_rows, 'judged_bins')),
opened_steps AS (FROM sqlroc_row_steps('opened_rows')),
closed_steps AS (
    -- An open bin stays without its score, so that its group still gets an origin.
    SELECT * REPLACE (
        CASE WHEN NOT is_open THEN score END AS score, CASE WHEN is_open THEN 0 ELSE missing END AS missing)
    FROM judged_bins
),
mixed_steps AS (
    -- Each side is merged by itself, because DuckDB cannot spill an aggregate of a UNION to disk.
    SELECT * FROM sqlroc_merged('opened_steps') WHERE score < sqlroc_infinity()
    UNION ALL
    SELECT * FROM sqlroc_merged('closed_steps')
)
FROM sqlroc_sweep('mixed_steps');

-- The whole plan, on rows that are kept already. `wanted` is the test for opening a bin: an expression of the columns
-- of sqlroc_bin_points and of `given`.
-- Replaceable: takes rows and that test, and gives counts that include every score of the bins that pass it.
-- Columns: grp, score, high, is_float, point, pos, neg, tp, fp, fn, tn, n_flagged, total_cost, n_pos, n_neg, n_missing.
CREATE OR REPLACE MACRO sqlroc_points_of_kept(kept_rows, wanted, n_opened) AS TABLE
WITH bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale(kept_rows, n_opened)),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins(kept_rows, 'bin_scale')),
bin_steps AS (FROM sqlroc_bin_steps('binned_rows')),
bin_verdicts AS (
    SELECT b.*, wanted AS is_wanted FROM sqlroc_bin_points('bin_steps') AS b CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_open('binned_rows', 'bin_verdicts');

-- The counts at the points that a question needs. `wanted` is as in sqlroc_points_of_kept. n_opened guesses how many
-- bins of a group will be opened, and affects only the speed.
CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows))
FROM sqlroc_points_of_kept('kept_rows', wanted, n_opened);
