-- What the labelled rows say about the unlabelled ones with about the same score. docs/uncertainty.md has the method.
-- A band is a narrow stretch of scores, the same for all parts of a group. A stratum is one part's neighbouring bands,
-- on one side of the threshold, that hold about ten labels together. A hidden row has a score but no label.

-- The band that begins after so many rows from the top. The cube root makes the 128 bands finest at the top, where the
-- positives are, while the widest holds 2.3% of the rows. The shift keeps rounding noise off the edges.
CREATE OR REPLACE MACRO sqlroc_band_number(above, n_scored) AS
floor(128 * cbrt(sqlroc_ratio(greatest(above, 0), n_scored)) + 1e-7);

CREATE OR REPLACE MACRO sqlroc_ends_a_band(n_flagged, step, n_scored) AS
sqlroc_band_number(n_flagged - step, n_scored) < sqlroc_band_number(n_flagged, n_scored);

-- The lowest score of each of a group's bands. The threshold, as `cut`, is one of them.
CREATE OR REPLACE MACRO sqlroc_band_edges(kept_rows) AS TABLE
WITH near_points AS MATERIALIZED (
    SELECT p.*, sqlroc_cut(sqlroc_threshold(given.threshold), is_float, given.lower_is_positive) AS cut
    FROM sqlroc_points_of_kept(kept_rows, sqlroc_ends_a_band(n_flagged, pos + neg + missing, n_scored), 128) AS p
    CROSS JOIN sqlroc_given AS given
)
SELECT grp, score, cut FROM near_points WHERE point > 0 AND sqlroc_ends_a_band(n_flagged, pos + neg + missing, n_scored)
UNION
SELECT grp, cut, cut FROM near_points WHERE point = 0;

-- Each part's totals in each band. The rows carry their cost in cost_flagged, and its square in cost_reviewed.
CREATE OR REPLACE MACRO sqlroc_band_totals(part_rows, marks) AS TABLE
SELECT
    m.grp AS part, m.outer_grp, m.score, m.score >= m.cut AS flagged,
    sqlroc_beyond_noise(tp, lag(tp, 1, 0) OVER down) AS pos,
    sqlroc_beyond_noise(tp + fp, lag(tp + fp, 1, 0) OVER down) AS labelled,
    sqlroc_beyond_noise(n_flagged, lag(n_flagged, 1, 0) OVER down + labelled) AS hidden,
    flagged_cost - lag(flagged_cost, 1, 0) OVER down AS cost,
    reviewed_cost - lag(reviewed_cost, 1, 0) OVER down AS squared_cost
FROM sqlroc_points_at(part_rows, marks) AS p
JOIN query_table(marks) AS m ON p.score = m.score AND p.grp = m.grp
WINDOW down AS (PARTITION BY m.grp ORDER BY m.score DESC);

-- The bands, each with its stratum's number, labels, rate of positives, mean cost, and the variances of one row.
-- Without labels, a stretch of bands is_covered by its stratum only if the chance of its being so empty is above one in
-- a million.
CREATE OR REPLACE MACRO sqlroc_with_strata(bands) AS TABLE
WITH counted AS (
    SELECT
        *, coalesce(sum(labelled) OVER (side ORDER BY score DESC ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW), 0)
            AS above,
        count(*) FILTER (labelled > 0) OVER (side ORDER BY score DESC) AS stretch
    FROM query_table(bands)
    WINDOW side AS (PARTITION BY part, flagged)
),
numbered AS (
    -- A band without labels joins the next below that has some. Those at the bottom join the last.
    SELECT
        *, floor(least(above, max(above) FILTER (labelled > 0) OVER (PARTITION BY part, flagged)) / 10 + 1e-7)
            AS stratum,
        CASE WHEN labelled = 0 THEN sum(hidden) FILTER (labelled = 0) OVER (PARTITION BY part, flagged, stretch) END
            AS gap
    FROM counted
),
summed AS (
    SELECT
        *, sum(labelled) OVER whole AS n_labels, sqlroc_ratio(sum(pos) OVER whole, n_labels) AS rate,
        sqlroc_ratio(sum(cost) OVER whole, n_labels) AS mean_cost,
        sqlroc_ratio(sum(squared_cost) OVER whole, n_labels) AS mean_squared_cost,
        sqlroc_ratio(gap, sum(labelled + hidden) OVER whole) AS gap_share
    FROM numbered
    WINDOW whole AS (PARTITION BY part, flagged, stratum)
)
SELECT
    *, n_labels > 0 AND coalesce(power(1 - gap_share, n_labels) > 1e-6, true) AS is_covered,
    sqlroc_unbiased(greatest(rate * (1 - rate), 0), n_labels) AS label_variance,
    sqlroc_unbiased(sqlroc_beyond_noise(mean_squared_cost, mean_cost * mean_cost), n_labels) AS cost_variance
FROM summed;
