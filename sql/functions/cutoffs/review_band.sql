-- Two cutoffs, with a reviewer for the rows between them.

-- A capacity that a window frame accepts, or NULL. Frames take no infinity, so in this file 1e300 means no limit.
CREATE OR REPLACE MACRO sqlroc_limit(capacity) AS
CASE WHEN sqlroc_double(capacity) BETWEEN 0 AND 1e300 THEN sqlroc_double(capacity) END;

-- A little less and a little more than the capacity, for the noise in sums of weights.
CREATE OR REPLACE MACRO sqlroc_within(capacity) AS coalesce(capacity, 1e300) * (1 - sqlroc_margin());

CREATE OR REPLACE MACRO sqlroc_beyond(capacity) AS coalesce(capacity, 1e300) * (1 + sqlroc_margin());

-- The cheapest pair of an upper cutoff (flag) and a lower one (review). A pair's cost is a term of its upper point plus
-- a term of its lower one. So each upper point needs only the least lower term within the capacity, which takes a
-- window and not a search of all pairs. An unlabelled score is a candidate too: flagging it costs nothing, and frees a
-- place in the review.
CREATE OR REPLACE MACRO sqlroc_band_rule(points) AS TABLE
WITH terms AS MATERIALIZED (
    SELECT
        grp, score, point, n_flagged, given.max_reviewed, tp + fp AS n_above, fn + tn AS n_below, n_missing,
        flagged_cost, reviewed_cost, passed_cost, all_gains, is_float,
        flagged_cost - reviewed_cost AS upper_term, reviewed_cost + passed_cost AS lower_term
    FROM query_table(points) CROSS JOIN sqlroc_given AS given
),
shifted AS (
    -- In blocks as long as the capacity, a point reaches the rest of its own block and the start of the next.
    -- The span allows for noise as sqlroc_fits does, and is never 0.
    SELECT
        -- In blocks as long as the capacity, a point reaches the rest of its own block and the start of the next. The
        -- 1e-12 allows for noise as sqlroc_fits does, and the 1e-100 keeps the span above 0.
        *, coalesce(max_reviewed, 1e300) * (1 + 1e-12) + 1e-100 AS span, n_flagged - back * span AS position,
        floor(n_flagged / span) - back AS block
    FROM terms CROSS JOIN (SELECT unnest([0, 1]) AS back) AS two_blocks
    WHERE block >= 0 AND (back = 0 OR max_reviewed > 0)
),
reaching AS (
    SELECT
        *,
        least(
            min(CASE WHEN back = 0 THEN lower_term END) OVER (
                PARTITION BY grp, block ORDER BY position DESC ROWS UNBOUNDED PRECEDING),
            min(CASE WHEN back = 1 THEN lower_term END) OVER (
                PARTITION BY grp, block ORDER BY position ASC, back DESC ROWS UNBOUNDED PRECEDING)
        ) AS least_lower_term
    FROM shifted
    QUALIFY back = 0
),
upper_candidates AS (
    SELECT *, upper_term + least_lower_term AS loss, abs(loss) + abs(reviewed_cost) + all_gains AS magnitude
    FROM reaching
),
lower_candidates AS (
    SELECT
        l.*, u.score AS flag_score, u.n_above AS n_flag, l.n_above - u.n_above AS n_review,
        u.n_flagged AS all_flagged, l.n_flagged - u.n_flagged AS n_reviewed,
        u.flagged_cost + (l.reviewed_cost - u.reviewed_cost) + l.passed_cost AS loss, u.magnitude
    FROM terms AS l
    JOIN sqlroc_pick('upper_candidates', point) AS u ON l.grp IS NOT DISTINCT FROM u.grp
    WHERE l.point >= u.point AND sqlroc_fits(l.n_flagged - u.n_flagged, l.max_reviewed)
)
FROM sqlroc_pick('lower_candidates', point);

-- The points that can be either cutoff. Inside a bin, each term is at least its value at the bin's start less
-- the upside of moving that cutoff down.
CREATE OR REPLACE MACRO sqlroc_band_points(input_rows) AS TABLE
WITH kept_rows AS MATERIALIZED (FROM sqlroc_narrow(input_rows)),
bin_scale AS MATERIALIZED (FROM sqlroc_bin_scale('kept_rows', 1)),
binned_rows AS NOT MATERIALIZED (FROM sqlroc_with_bins('kept_rows', 'bin_scale')),
bin_steps AS (FROM sqlroc_bin_steps('binned_rows')),
band_upsides AS (
    SELECT
        grp, score_bin, sum(sqlroc_positive_part(cost_reviewed - cost_flagged)) AS upper_upside,
        sum(sqlroc_positive_part(cost_passed - cost_reviewed)) AS lower_upside,
        sum(abs(cost_flagged) + abs(cost_reviewed) + abs(cost_passed)) AS magnitude
    FROM binned_rows
    GROUP BY grp, score_bin
),
band_edges AS (
    -- Each bin stands twice: where it begins, and where it ends.
    SELECT
        b.*, magnitude, at_end,
        CASE WHEN at_end THEN CAST(n_flagged AS DOUBLE) ELSE best_flagged - sqlroc_margin() * n_flagged END AS n_above,
        flagged_cost - reviewed_cost AS upper_term, reviewed_cost + passed_cost AS lower_term,
        upper_term - coalesce(cost_flagged - cost_reviewed + upper_upside, 0) AS upper_bound,
        lower_term - coalesce(cost_reviewed - cost_passed + lower_upside, 0) AS lower_bound
    FROM sqlroc_bin_points('bin_steps') AS b
    LEFT JOIN band_upsides AS u ON b.bin = u.score_bin AND b.grp IS NOT DISTINCT FROM u.grp
    CROSS JOIN (SELECT unnest([false, true]) AS at_end) AS two_ends
),
band_bounds AS (
    SELECT
        e.*,
        CASE WHEN at_end THEN upper_term + min(CASE WHEN at_end THEN lower_term END) OVER within_reach END
            AS best_from_edge,
        CASE
            WHEN at_end THEN upper_bound + min(lower_bound) OVER below
            ELSE lower_bound + min(upper_bound) OVER above
        END AS bound
    FROM band_edges AS e CROSS JOIN sqlroc_given AS given
    WINDOW
        along AS (PARTITION BY grp ORDER BY n_above ASC),
        within_reach AS (along RANGE BETWEEN CURRENT ROW AND sqlroc_within(given.max_reviewed) FOLLOWING),
        below AS (along RANGE BETWEEN CURRENT ROW AND sqlroc_beyond(given.max_reviewed) FOLLOWING),
        above AS (along RANGE BETWEEN sqlroc_beyond(given.max_reviewed) PRECEDING AND CURRENT ROW)
),
band_limits AS (
    SELECT
        *, min(bound) OVER (PARTITION BY grp, bin) AS least_bound,
        min(best_from_edge) OVER whole + sqlroc_margin() * sum(magnitude) OVER whole AS to_beat
    FROM band_bounds
    WINDOW whole AS (PARTITION BY grp)
),
band_verdicts AS (SELECT *, least_bound <= to_beat AS is_wanted FROM band_limits WHERE at_end)
FROM sqlroc_open('binned_rows', 'band_verdicts');

-- The cheapest pair of cutoffs when the rows between them go to a reviewer who decides rightly.
-- Rows are flagged from flag_threshold, and reviewed from review_threshold up to it.
CREATE OR REPLACE MACRO review_band(
    source, label, score, cost_fp, cost_fn, cost_review, max_reviewed := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(max_reviewed, lower_is_positive) AS (
    SELECT sqlroc_limit(max_reviewed), lower_is_positive
    WHERE sqlroc_check_capacity('max_reviewed', max_reviewed)
),
sqlroc_rows AS (
    FROM sqlroc_cost_input(
        source, label, score, group_by, weight, lower_is_positive, cost_fp, cost_fn, 0, 0, cost_review := cost_review)
),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_near AS (FROM sqlroc_band_points('sqlroc_scored_rows')),
sqlroc_result AS (
    SELECT
        grp, 0 AS place,
        CASE WHEN n_above + n_below > 0 THEN sqlroc_cutoff(chosen, is_float, given.lower_is_positive) END
            AS review_threshold,
        CASE WHEN n_above + n_below > 0 THEN sqlroc_cutoff(flag_score, is_float, given.lower_is_positive) END
            AS flag_threshold,
        n_below AS n_pass, n_review, n_flag,
        CASE WHEN n_above + n_below > 0 THEN loss END AS total_cost,
        unnest(sqlroc_cutoff_ending(n_missing, all_flagged, given.lower_is_positive)), n_reviewed
    FROM sqlroc_band_rule('sqlroc_near') CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
