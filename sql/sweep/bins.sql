-- Most questions need few points. So the rows are totalled in bins and the bins are swept: a bin's lowest score
-- is a real point with exact counts. Only the bins that the question needs are opened, and their scores swept
-- beside the others' totals. Bins decide how long that takes, never the answer.

-- The little that a second reading needs of each row. Kept, it gives one answer on a source that changes.
CREATE OR REPLACE MACRO sqlroc_narrow(input_rows) AS TABLE
SELECT grp, key, is_pos, score, is_float, weight, cost_flagged, cost_passed, cost_reviewed FROM query_table(input_rows);

-- One distinct value in 512, whatever the order of the rows.
CREATE OR REPLACE MACRO sqlroc_is_sampled(hashed) AS hashed < 36028797018963968::UBIGINT;

-- How far a score is along its range, as odds. That spreads out scores which crowd at either end or lie on an
-- offset. Each operation is correctly rounded, and so keeps their order; halves cannot overflow.
CREATE OR REPLACE MACRO sqlroc_odds(half_score, low, high, pad) AS
(half_score - low * 0.5 + pad) / (high * 0.5 - half_score + pad);

-- Rounds x to n binary digits, where splitter is 2^(53 - n) + 1 (Veltkamp's method).
CREATE OR REPLACE MACRO sqlroc_rounded(x, splitter) AS x * splitter - (x * splitter - x);

-- One row that says how to bin, for a question that opens about n_opened bins of each group.
CREATE OR REPLACE MACRO sqlroc_bin_scale(kept_rows, n_opened) AS TABLE
WITH extent AS (SELECT min(score) AS lowest, max(score) AS highest, count(*) AS n_rows FROM query_table(kept_rows)),
evidence AS (
    SELECT list_sort(list_distinct(list(score)), 'ASC') AS sampled, approx_count_distinct(hash(grp)) AS n_groups
    FROM query_table(kept_rows)
    WHERE sqlroc_is_sampled(hash(score))
),
bulk AS (
    -- Outliers share the bin at either end.
    SELECT
        *, coalesce(len(sampled), 0) AS n, sqlroc_ratio(n_rows, greatest(n_groups, 1)) AS group_size,
        CASE WHEN n < 100 THEN lowest ELSE sampled[1 + n // 1000] END AS low,
        CASE WHEN n < 100 THEN highest ELSE sampled[n - n // 1000] END AS high,
        (high / 2 - low / 2) * 1e-140 + 1e-300 AS pad
    FROM extent CROSS JOIN evidence
),
spread AS (
    SELECT
        *,
        CASE WHEN n < 100 THEN 8 ELSE 6 * (
            log2(sqlroc_odds(sampled[n - n // 4] / 2, low, high, pad))
            - log2(sqlroc_odds(sampled[n // 4] / 2, low, high, pad))
        ) END AS octaves,
        least(group_size / 4, greatest(power(group_size, 2e0 / 3) / 4, sqrt(group_size * n_opened) / 2)) AS n_bins
    FROM bulk CROSS JOIN sqlroc_given AS given
)
SELECT
    low AS scale_low, high AS scale_high, pad AS scale_pad,
    power(2, 52 - sqlroc_clamp(round(log2(greatest(n_bins, 1) / greatest(octaves, 1e-12))), 0, 50)) + 1 AS splitter
FROM spread;

CREATE OR REPLACE MACRO sqlroc_with_bins(kept_rows, bin_scale) AS TABLE
WITH clamped AS (
    SELECT *, sqlroc_clamp(score, scale_low, scale_high) * 0.5 AS half_score
    FROM query_table(kept_rows) CROSS JOIN query_table(bin_scale)
),
placed AS (SELECT *, sqlroc_odds(half_score, scale_low, scale_high, scale_pad) AS odds FROM clamped)
SELECT *, sqlroc_rounded(odds, splitter) AS score_bin FROM placed;

-- Totalling by class first takes one sum a row, not three. `members` are a bin's rows, for a plan that reads them once.
CREATE OR REPLACE MACRO sqlroc_bin_steps(binned_rows, with_members := false, with_costs := false) AS TABLE
WITH by_class AS (
    SELECT
        grp, score_bin, is_pos, min(score) AS score, max(score) AS high, sqlroc_total(weight) AS n,
        bool_or(is_float) AS is_float,
        sqlroc_total(cost_flagged) AS if_flagged, sqlroc_total(cost_passed) AS if_passed,
        sqlroc_total(cost_reviewed) AS if_reviewed, sum(sqlroc_upside(cost_flagged, cost_passed)) AS upside,
        sum(sqlroc_gains(cost_flagged, cost_passed)) AS gains,
        {
            'is_pos': is_pos, 'scores': list(score), 'weights': list(weight) FILTER (weight <> 1),
            'if_flagged': CASE WHEN with_costs THEN list(cost_flagged) FILTER (cost_flagged IS NOT NULL) END,
            'if_passed': CASE WHEN with_costs THEN list(cost_passed) FILTER (cost_passed IS NOT NULL) END,
            'if_reviewed': CASE WHEN with_costs THEN list(cost_reviewed) FILTER (cost_reviewed <> 0) END
        } AS members
    FROM query_table(binned_rows)
    GROUP BY grp, score_bin, is_pos, with_members AND weight = 1, with_costs AND cost_reviewed = 0
)
SELECT
    grp, score_bin AS bin, min(score) AS score, max(high) AS high, count(*) > count(is_pos) AS has_unlabelled,
    bool_or(is_float) AS is_float,
    sqlroc_total(CASE WHEN is_pos THEN n ELSE 0 END) AS pos,
    sqlroc_total(CASE WHEN NOT is_pos THEN n ELSE 0 END) AS neg,
    sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS missing,
    sum(if_flagged) AS cost_flagged, sum(if_passed) AS cost_passed, sum(if_reviewed) AS cost_reviewed,
    sum(upside) AS upside, sum(gains) AS gains, list(members) AS members
FROM by_class
GROUP BY grp, score_bin;

-- The swept bins, each with its best corner: all of its helpful rows flagged, and none of the others.
CREATE OR REPLACE MACRO sqlroc_bin_points(bin_steps) AS TABLE
WITH uncounted AS (
    SELECT *, 0 AS pos_count, 0 AS pos_squares, 0 AS neg_count, 0 AS neg_squares FROM query_table(bin_steps)
)
SELECT
    *, greatest(fp - neg, 0) AS best_fp, tn + neg AS best_tn,
    greatest(n_flagged - (pos + neg + missing), 0) AS best_flagged,
    total_cost - (cost_flagged - cost_passed) - upside AS best_cost
FROM sqlroc_sweep('uncounted');

CREATE OR REPLACE MACRO sqlroc_opened_rows(binned_rows, bins) AS TABLE
SELECT r.*
FROM query_table(binned_rows) AS r
JOIN query_table(bins) AS b ON b.is_open AND r.score_bin = b.bin AND r.grp IS NOT DISTINCT FROM b.grp;

-- The little that opening needs of each bin. `verdicts` are bin points with is_wanted; one score is not worth opening.
CREATE OR REPLACE MACRO sqlroc_narrow_verdicts(verdicts) AS TABLE
SELECT
    coalesce(is_wanted AND score < high, false) AS is_wanted, bin,
    grp, score, high, is_float, pos, neg, missing, cost_flagged, cost_passed, cost_reviewed, upside, gains
FROM query_table(verdicts);

-- The points of the opened bins' scores and of the other bins.
CREATE OR REPLACE MACRO sqlroc_open(binned_rows, verdicts) AS TABLE
WITH judged_bins AS MATERIALIZED (
    SELECT is_wanted AS is_open, * EXCLUDE (is_wanted) FROM sqlroc_narrow_verdicts(verdicts)
),
opened_rows AS (FROM sqlroc_opened_rows(binned_rows, 'judged_bins')),
mixed_steps AS (
    FROM sqlroc_row_steps('opened_rows', score) UNION ALL SELECT * EXCLUDE (is_open, bin) FROM judged_bins
    WHERE NOT is_open
)
FROM sqlroc_swept('mixed_steps');

-- `wanted` is the test for opening a bin: an expression of its point's columns and of `given`.
CREATE OR REPLACE MACRO sqlroc_refine(kept_rows, wanted, n_opened) AS TABLE
WITH bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale(kept_rows, n_opened)),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins(kept_rows, 'bin_scale')),
bin_steps AS (FROM sqlroc_bin_steps('binned_rows')),
bin_verdicts AS (
    SELECT b.*, wanted AS is_wanted FROM sqlroc_bin_points('bin_steps') AS b CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_open('binned_rows', 'bin_verdicts');

-- Real points, among them all of those in the bins that are `wanted`. `source` is the caller's name for the rows.
CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
WITH in_two_passes AS (
    WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows)) FROM sqlroc_refine('kept_rows', wanted, n_opened)
),
in_one_pass AS (FROM sqlroc_points_in_one_pass(input_rows, wanted, n_opened, with_costs))
FROM query_table(CASE WHEN sqlroc_is_view_source(source) THEN 'in_one_pass' ELSE 'in_two_passes' END);
