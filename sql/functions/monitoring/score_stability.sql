-- The steps (grp, part, across_value, score, weight), with the weight below each and up to it: its part's, and the
-- reference's. `band` is the reference's quantile bin.
CREATE OR REPLACE MACRO sqlroc_against_reference(steps) AS TABLE
WITH marked AS (
    SELECT
        s.*, sqlroc_is_reference(across_value, given.reference) AS is_reference,
        CASE WHEN score IS NOT NULL THEN weight ELSE 0 END AS scored,
        CASE WHEN is_reference THEN scored ELSE 0 END AS reference_weight
    FROM query_table(steps) AS s CROSS JOIN sqlroc_given AS given
),
beside AS (
    SELECT
        *, sum(reference_weight) OVER up AS reference_up_to,
        reference_up_to - sum(reference_weight) OVER (up RANGE CURRENT ROW) AS reference_below,
        sum(reference_weight) OVER whole AS n_reference,
        sum(CASE WHEN reference_weight > 0 THEN squares END) OVER whole AS reference_squares
    FROM marked
    WINDOW up AS (PARTITION BY grp ORDER BY score ASC NULLS LAST),
        whole AS (up ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
),
own AS (
    SELECT
        *, sum(scored) OVER up AS up_to, up_to - sum(scored) OVER (up RANGE CURRENT ROW) AS below,
        sum(scored) OVER whole AS n
    FROM beside
    WINDOW up AS (PARTITION BY grp, part ORDER BY score ASC NULLS LAST),
        whole AS (up ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
SELECT
    o.*,
    -- Two distributions are furthest apart at a score of this part, or just below one.
    greatest(
        sqlroc_ratio(up_to, n) - sqlroc_ratio(reference_up_to, n_reference),
        sqlroc_ratio(reference_below, n_reference) - sqlroc_ratio(below, n)) AS gap,
    sqlroc_calibration_quantile(reference_below, n_reference, reference_squares, given.bins) AS band,
    -- A score that would fill a band has one of its own. Otherwise a shift away from it could hide there.
    sqlroc_reaches(sqlroc_ratio(reference_up_to - reference_below, n_reference), 1 / given.bins) AS fills_band
FROM own AS o CROSS JOIN sqlroc_given AS given;

-- A step for each score of each part. `scores` and `squares` are the sums of its scores and of its squared weights.
CREATE OR REPLACE MACRO sqlroc_distinct_scores(parted_rows) AS TABLE
SELECT
    grp, part, across_value, score, sqlroc_total(weight) AS weight, fsum(weight * score) AS scores,
    sum(sqlroc_times(weight, weight)) AS squares, true AS is_exact
FROM query_table(parted_rows)
GROUP BY grp, part, across_value, score;

-- sqlroc_distinct_scores, but only inside the bins that matter: those that hold a quantile of the reference, and those
-- where a part's gap could be widest. A closed bin is one step, and is_exact only if it holds a single score over all
-- parts.
-- Replaceable: takes parted rows, and gives steps that include every score which decides the PSI or the KS statistic.
-- Columns: grp, part, across_value, score, weight, scores, squares, is_exact.
CREATE OR REPLACE MACRO sqlroc_near_scores(parted_rows) AS TABLE
WITH kept_rows AS NOT MATERIALIZED (
    SELECT part AS grp, grp AS outer_grp, across_value, score, weight FROM query_table(parted_rows)
),
-- Without drift the gap is nearly flat, and hundreds of bins could hold its widest.
bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale('kept_rows', greatest(given.bins, 1000))),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins('kept_rows', 'bin_scale')),
bin_steps AS (
    SELECT
        outer_grp AS grp, r.grp AS part, any_value(across_value) AS across_value, score_bin, score_bin AS score,
        min(r.score) AS low, max(r.score) AS high, sqlroc_total(weight) AS weight,
        fsum(weight * r.score) AS scores, sum(sqlroc_times(weight, weight)) AS squares
    FROM binned_rows AS r
    GROUP BY outer_grp, r.grp, score_bin
),
bounded_bins AS (
    SELECT
        b.*,
        fills_band OR band < sqlroc_calibration_quantile(reference_up_to, n_reference, reference_squares, given.bins)
        OR NOT is_reference AND greatest(
            sqlroc_ratio(up_to, n) - sqlroc_ratio(reference_below, n_reference),
            sqlroc_ratio(reference_up_to, n_reference) - sqlroc_ratio(below, n)
        ) >= max(gap) OVER (PARTITION BY grp, part) - sqlroc_margin() AS is_wanted
    FROM sqlroc_against_reference('bin_steps') AS b CROSS JOIN sqlroc_given AS given
),
verdicts AS MATERIALIZED (
    SELECT
        part AS grp, b.grp AS bin_grp, across_value, score_bin AS bin, low, weight, scores, squares,
        min(low) OVER same_bin = max(high) OVER same_bin AS is_one_score,
        coalesce(
            NOT is_one_score AND (is_wanted OR is_reference AND bool_or(is_wanted) OVER same_bin), false
        ) AS is_open
    FROM bounded_bins AS b
    WINDOW same_bin AS (PARTITION BY b.grp, score_bin)
),
opened_rows AS (
    SELECT bin_grp AS grp, o.grp AS part, across_value, score, weight
    FROM sqlroc_opened_rows('binned_rows', 'verdicts') AS o
)
SELECT bin_grp AS grp, grp AS part, across_value, low AS score, weight, scores, squares, is_one_score AS is_exact
FROM verdicts WHERE NOT is_open
UNION ALL
FROM sqlroc_distinct_scores('opened_rows');

-- What a band adds to the PSI. A share of 0 has no logarithm, so by convention it counts as 0.0001.
CREATE OR REPLACE MACRO sqlroc_band_psi(share, expected) AS
(coalesce(NULLIF(share, 0), 1e-4) - coalesce(NULLIF(expected, 0), 1e-4))
* ln(coalesce(NULLIF(share, 0), 1e-4) / coalesce(NULLIF(expected, 0), 1e-4));

-- Whether the scores have moved, which needs no label. For each value of the column `across`: the population stability
-- index on the quantile bins of the value `reference`, and the two-sample Kolmogorov-Smirnov statistic against it.
CREATE OR REPLACE MACRO score_stability(
    source, score, across, reference, bins := 10, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(reference, bins) AS (
    SELECT CAST(reference AS VARCHAR), sqlroc_double(bins)
    WHERE sqlroc_check_whole('bins', bins, 1, 10000) AND sqlroc_check_flag('lower_is_positive', lower_is_positive)
),
sqlroc_rows AS (FROM sqlroc_input(source, true, score, sqlroc_with_across(group_by, across), weight, false)),
sqlroc_parts AS MATERIALIZED (
    SELECT grp, part, across_value, p.score, p.weight FROM sqlroc_parted('sqlroc_rows', group_by) AS p
),
sqlroc_steps AS (FROM sqlroc_near_scores('sqlroc_parts')),
sqlroc_bands AS (
    SELECT
        grp, part, across_value, is_reference, band, fills_band,
        max(n_reference) > 0 AND max(n) > 0 AS is_comparable,
        sqlroc_total(scored) AS in_band, sqlroc_total(s.weight - scored) AS missing, fsum(scores) AS scores,
        sqlroc_ratio(in_band, max(n)) AS share, max(gap) FILTER (is_exact AND s.score IS NOT NULL) AS gap
    FROM sqlroc_against_reference('sqlroc_steps') AS s
    GROUP BY grp, part, across_value, is_reference, band, fills_band
),
sqlroc_expected AS (
    -- `if_empty` is what a band of the reference adds where a part has no row in it.
    SELECT
        *, max(share) FILTER (is_reference) OVER (PARTITION BY grp, band, fills_band) AS expected,
        sqlroc_band_psi(0, expected) AS if_empty,
        fsum(sqlroc_band_psi(0, share)) FILTER (is_reference) OVER (PARTITION BY grp) AS all_if_empty
    FROM sqlroc_with_a_reference('sqlroc_bands', 'sqlroc_parts')
),
sqlroc_result AS (
    SELECT
        grp, across_value, 0 AS place, sqlroc_total(in_band) AS n,
        sqlroc_ratio(fsum(scores), n) AS mean_score,
        CASE WHEN bool_and(is_comparable)
            THEN fsum(sqlroc_band_psi(share, expected)) + sqlroc_beyond_noise(max(all_if_empty), fsum(if_empty)) END
                AS psi,
        CASE
            WHEN NOT bool_and(is_comparable) THEN NULL
            WHEN is_reference THEN 0
            ELSE sqlroc_clamp(max(gap), 0, 1)
        END AS ks,
        sqlroc_total(missing) AS n_missing
    FROM sqlroc_expected
    GROUP BY grp, part, across_value, is_reference
)
FROM sqlroc_output('sqlroc_result', group_by, across := across);
