-- Lays each part's scores beside those of the reference, for the PSI and the KS statistic.

-- The steps (grp, part, across_value, score, weight), with the weight below each and up to it: its part's, and the
-- reference's. `band` is the reference's quantile bin, or the number of listed edges that the score reaches. Missing
-- scores have the band NULL.
CREATE OR REPLACE MACRO sqlroc_against_reference(steps) AS TABLE
WITH marked AS (
    SELECT
        s.*, sqlroc_in_reference(across_value, given.reference) AS is_reference,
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
    CASE
        WHEN score IS NULL THEN NULL
        WHEN given.edges IS NULL
            THEN sqlroc_calibration_quantile(reference_below, n_reference, reference_squares, given.bins)
        ELSE sqlroc_how_many(given.edges, score >= sqlroc_cut(sqlroc_item, is_float, false))
    END AS band,
    -- A score that would fill a band has one of its own. Otherwise a shift away from it could hide there.
    given.edges IS NULL
        AND sqlroc_reaches(sqlroc_ratio(reference_up_to - reference_below, n_reference), 1 / given.bins) AS fills_band,
    is_reference AND sqlroc_reaches(n, n_reference) AS is_whole_reference
FROM own AS o CROSS JOIN sqlroc_given AS given;

-- A step for each score of each part. `scores` and `squares` are the sums of its scores and of its squared weights.
CREATE OR REPLACE MACRO sqlroc_distinct_scores(parted_rows) AS TABLE
SELECT
    grp, part, across_value, score, is_float, sqlroc_total(weight) AS weight, fsum(weight * score) AS scores,
    sum(sqlroc_times(weight, weight)) AS squares, true AS is_exact
FROM query_table(parted_rows)
GROUP BY grp, part, across_value, score, is_float;

-- sqlroc_distinct_scores, but only inside the bins that matter: those that hold a band's edge, and those where a part's
-- gap could be widest. A closed bin is one step, and is_exact only if it holds a single score over all parts.
-- Replaceable: takes parted rows, and gives steps that include every score which decides the PSI or the KS statistic.
-- Columns: grp, part, across_value, score, is_float, weight, scores, squares, is_exact.
CREATE OR REPLACE MACRO sqlroc_near_scores(parted_rows) AS TABLE
WITH kept_rows AS NOT MATERIALIZED (
    SELECT part AS grp, grp AS outer_grp, across_value, score, is_float, weight FROM query_table(parted_rows)
),
-- Without drift the gap is nearly flat, and hundreds of bins could hold its widest.
bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale('kept_rows', greatest(given.bins, 1000))),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins('kept_rows', 'bin_scale')),
bin_steps AS (
    SELECT
        outer_grp AS grp, r.grp AS part, any_value(across_value) AS across_value, score_bin, score_bin AS score,
        min(r.score) AS low, max(r.score) AS high, bool_or(is_float) AS is_float, sqlroc_total(weight) AS weight,
        fsum(weight * r.score) AS scores, sum(sqlroc_times(weight, weight)) AS squares
    FROM binned_rows AS r
    GROUP BY outer_grp, r.grp, score_bin
),
bounded_bins AS (
    SELECT
        b.*,
        CASE
            WHEN given.edges IS NOT NULL THEN sqlroc_has_edge(low, high, given.edges)
            ELSE fills_band
                OR band < sqlroc_calibration_quantile(reference_up_to, n_reference, reference_squares, given.bins)
        END
        OR NOT is_whole_reference AND greatest(
            sqlroc_ratio(up_to, n) - sqlroc_ratio(reference_below, n_reference),
            sqlroc_ratio(reference_up_to, n_reference) - sqlroc_ratio(below, n)
        ) >= max(gap) OVER (PARTITION BY grp, part) - sqlroc_margin() AS is_wanted
    FROM sqlroc_against_reference('bin_steps') AS b CROSS JOIN sqlroc_given AS given
),
verdicts AS MATERIALIZED (
    SELECT
        part AS grp, b.grp AS bin_grp, across_value, score_bin AS bin, low, is_float, weight, scores, squares,
        min(low) OVER same_bin = max(high) OVER same_bin AS is_one_score,
        coalesce(
            NOT is_one_score AND (is_wanted OR is_reference AND bool_or(is_wanted) OVER same_bin), false
        ) AS is_open
    FROM bounded_bins AS b
    WINDOW same_bin AS (PARTITION BY b.grp, score_bin)
),
opened_rows AS (
    SELECT bin_grp AS grp, o.grp AS part, across_value, score, is_float, weight
    FROM sqlroc_opened_rows('binned_rows', 'verdicts') AS o
)
SELECT
    bin_grp AS grp, grp AS part, across_value, low AS score, is_float, weight, scores, squares,
    is_one_score AS is_exact
FROM verdicts WHERE NOT is_open
UNION ALL
FROM sqlroc_distinct_scores('opened_rows');
