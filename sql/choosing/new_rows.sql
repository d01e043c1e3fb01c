-- What to expect of a chosen threshold on new rows: a closed form of leaving out one row at a time.
-- docs/choosing-a-cutoff.md describes the method, and how well it does.

-- What a rule minimises.
CREATE OR REPLACE MACRO sqlroc_rule_loss(rule, maximize, tp, fp, fn, tn, total_cost) AS
CASE WHEN rule IN ('youden', 'best') THEN -1 ELSE 1 END * sqlroc_rule_value(rule, maximize, tp, fp, fn, tn, total_cost);

-- How fast a rule's loss falls as rows are flagged: positives if `pos` is 1, and negatives if `neg` is. The slope is
-- taken over a thousandth of each cell, so that no count goes below 0.
CREATE OR REPLACE MACRO sqlroc_rule_slope(rule, maximize, tp, fp, fn, tn, pos, neg) AS
sqlroc_ratio(
    sqlroc_rule_loss(
        rule, maximize, tp - 1e-3 * pos * tp, fp - 1e-3 * neg * fp, fn + 1e-3 * pos * tp, tn + 1e-3 * neg * fp, 0)
    - sqlroc_rule_loss(
        rule, maximize, tp + 1e-3 * pos * fn, fp + 1e-3 * neg * tn, fn - 1e-3 * pos * fn, tn - 1e-3 * neg * tn, 0),
    1e-3 * (pos * (tp + fn) + neg * (fp + tn))
);

-- What each group's rows show at its chosen score. Where it has none, all but n_missing is NULL.
CREATE OR REPLACE MACRO sqlroc_at_choices(input_rows, choices, rule) AS TABLE
WITH by_side AS (
    SELECT
        r.grp, chosen, is_float, is_pos, CAST(coalesce(r.score, -sqlroc_infinity()) >= chosen AS TINYINT) AS flag,
        r.score = chosen AS is_at_chosen,
        sqlroc_total(weight) AS n, sqlroc_total(cost_flagged) AS if_flagged, sqlroc_total(cost_passed) AS if_passed
    FROM query_table(input_rows) AS r JOIN query_table(choices) AS c ON r.grp IS NOT DISTINCT FROM c.grp
    GROUP BY ALL
),
seen_counts AS (
    SELECT
        grp, min(chosen) AS chosen, bool_or(is_float) AS is_float,
        sqlroc_cell_total(is_pos, flag, n, true, 1) AS tp, sqlroc_cell_total(is_pos, flag, n, false, 1) AS fp,
        sqlroc_cell_total(is_pos, flag, n, true, 0) AS fn, sqlroc_cell_total(is_pos, flag, n, false, 0) AS tn,
        sqlroc_total(if_flagged * flag + if_passed * (1 - flag)) AS total_cost,
        sqlroc_total(CASE WHEN is_at_chosen AND is_pos IS NOT NULL THEN n ELSE 0 END) AS chosen_weight,
        sqlroc_total(CASE WHEN is_pos IS NULL THEN n ELSE 0 END) AS n_missing, sqlroc_total(n * flag) AS n_flagged
    FROM by_side
    GROUP BY grp
)
SELECT
    grp, chosen, chosen_weight, sqlroc_recall(tp, fn) AS chosen_recall, n_missing, n_flagged,
    sqlroc_cutoff(chosen, is_float, given.lower_is_positive) AS threshold,
    sqlroc_rule_loss(rule, given.maximize, tp, fp, fn, tn, total_cost) AS chosen_loss,
    sqlroc_rule_slope(rule, given.maximize, tp, fp, fn, tn, 1, 0) AS pos_slope,
    sqlroc_rule_slope(rule, given.maximize, tp, fp, fn, tn, 0, 1) AS neg_slope
FROM seen_counts CROSS JOIN sqlroc_given AS given;

-- The labelled rows of the groups that have a threshold. `unit` is the weight of one observation, and `saving` how
-- much flagging one lowers the rule's loss.
CREATE OR REPLACE MACRO sqlroc_with_savings(input_rows, seen, rule) AS TABLE
WITH observed_rows AS (
    SELECT
        r.*, chosen, chosen_loss, chosen_weight, chosen_recall, pos_slope, neg_slope, r.score >= chosen AS flagged,
        given.lower_is_positive AS is_lower, CASE WHEN given.is_sampling THEN sqlroc_double(weight) ELSE 1 END AS unit
    FROM query_table(input_rows) AS r
    JOIN query_table(seen) AS s ON r.grp IS NOT DISTINCT FROM s.grp
    CROSS JOIN sqlroc_given AS given
    WHERE is_pos IS NOT NULL AND chosen IS NOT NULL
)
SELECT
    *,
    unit * CASE
        WHEN rule = 'min_cost' THEN sqlroc_ratio(cost_passed - cost_flagged, weight)
        WHEN is_pos THEN pos_slope
        ELSE neg_slope
    END AS saving
FROM observed_rows;

-- Each group's `noise`: the scale on which chance decides between two points' losses. It grows with the typical saving
-- and waste of a flag, and with the cube root of the observations. The 12 was tuned in simulation. Where flags only
-- save or only waste, the limits alone set the threshold, and it is NULL.
CREATE OR REPLACE MACRO sqlroc_loss_noise(saving_rows) AS TABLE
WITH stakes AS (
    SELECT
        grp, min(chosen_loss) AS chosen_loss,
        sum(CASE WHEN saving > 0 THEN weight / unit * saving END) AS saved,
        sum(CASE WHEN saving > 0 THEN weight / unit * saving * saving END) AS saved_squares,
        sum(CASE WHEN saving < 0 THEN weight / unit * (0 - saving) END) AS wasted,
        sum(CASE WHEN saving < 0 THEN weight / unit * saving * saving END) AS wasted_squares
    FROM query_table(saving_rows)
    GROUP BY grp
)
SELECT
    grp, chosen_loss,
    (sqlroc_ratio(saved_squares, saved) + sqlroc_ratio(wasted_squares, wasted)) / 12
        / power(1 / sqlroc_kish(saved, saved_squares) + 1 / sqlroc_kish(wasted, wasted_squares), 1e0 / 3) AS noise
FROM stakes;

-- A point that loses this many times the noise more than the chosen one has odds too small to matter.
CREATE OR REPLACE MACRO sqlroc_rival_reach() AS 50;

-- The bins, with whether they must be opened: all from the first to the last that could hold a rival to the threshold.
CREATE OR REPLACE MACRO sqlroc_rival_verdicts(bins, noises, rule) AS TABLE
WITH hopeful_bins AS (
    SELECT
        b.*,
        noise > 0 AND sqlroc_is_feasible(given.limits, tp, best_fp, fn, best_tn, best_flagged, n_scored)
            AND coalesce(sqlroc_rule_loss(rule, given.maximize, tp, best_fp, fn, best_tn, best_cost), chosen_loss)
                <= chosen_loss + sqlroc_rival_reach() * noise AS has_hope
    FROM query_table(bins) AS b
    JOIN query_table(noises) AS n ON b.grp IS NOT DISTINCT FROM n.grp
    CROSS JOIN sqlroc_given AS given
)
SELECT
    *,
    score >= min(CASE WHEN has_hope THEN score END) OVER (PARTITION BY grp)
        AND score <= max(CASE WHEN has_hope THEN score END) OVER (PARTITION BY grp) AS is_wanted
FROM hopeful_bins;

-- For each score near the threshold, the odds of the points that flag it and of those that pass it. A point's odds of
-- being chosen fall by a factor of e for each `noise` that it loses more than the chosen one. One that loses less, by
-- more than rounding, must have failed a guarantee.
CREATE OR REPLACE MACRO sqlroc_rival_odds(points, noises, rule) AS TABLE
WITH excesses AS (
    SELECT
        p.grp, score, noise,
        CASE WHEN sqlroc_is_feasible(given.limits, tp, fp, fn, tn, n_flagged, n_scored)
            THEN (sqlroc_rule_loss(rule, given.maximize, tp, fp, fn, tn, total_cost) - chosen_loss) / noise
        END AS excess
    FROM query_table(points) AS p
    JOIN query_table(noises) AS n ON p.grp IS NOT DISTINCT FROM n.grp
    CROSS JOIN sqlroc_given AS given
    WHERE pos + neg > 0 OR point = 0
),
point_odds AS (
    SELECT *, CASE WHEN excess > -1e-3 AND excess < sqlroc_rival_reach() THEN exp(0 - excess) ELSE 0 END AS odds
    FROM excesses
),
spanned_odds AS (
    SELECT
        *, min(CASE WHEN odds > 0 THEN score END) OVER (PARTITION BY grp) AS lowest,
        max(CASE WHEN odds > 0 THEN score END) OVER (PARTITION BY grp) AS highest
    FROM point_odds
)
SELECT
    grp, score, noise,
    sum(odds) OVER (PARTITION BY grp ORDER BY score DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS flagging,
    coalesce(sum(odds) OVER (PARTITION BY grp ORDER BY score DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)
        AS passing
FROM spanned_odds
WHERE score BETWEEN lowest AND highest;

-- The chance that a row would be decided the other way, had it not helped to choose. The points that decide it so then
-- gain its `stake`, which is in units of noise. The cap keeps the points beyond reach negligible.
CREATE OR REPLACE MACRO sqlroc_turn_chance(own_odds, other_odds, stake) AS
CASE
    WHEN stake > 0
        THEN 1 - sqlroc_ratio(own_odds + other_odds, own_odds + other_odds * exp(sqlroc_clamp(stake, 0, 30)))
    ELSE 0
END;

-- Each group's counts and cost, with every row decided as if it had been left out.
CREATE OR REPLACE MACRO sqlroc_left_out_counts(saving_rows, rivals) AS TABLE
WITH turned_rows AS (
    SELECT
        r.grp, is_pos, weight, cost_flagged, cost_passed, flagged,
        CASE
            -- Flagging nothing does the same on any rows.
            WHEN chosen = sqlroc_infinity() THEN 0
            WHEN flagged THEN sqlroc_turn_chance(flagging, passing, saving / noise)
            ELSE sqlroc_turn_chance(passing, flagging, (0 - saving) / noise)
        END AS by_rivals,
        -- A threshold that rests on one positive would be higher without it. Of n + 1 positives, the first k then
        -- hold k / (n + 1), so about k / n of a row is lost.
        CASE WHEN is_pos AND r.score = chosen AND sqlroc_fits(chosen_weight, unit) THEN chosen_recall ELSE 0 END
            AS by_itself
    FROM query_table(saving_rows) AS r
    LEFT JOIN query_table(rivals) AS o ON r.grp IS NOT DISTINCT FROM o.grp AND r.score = o.score
),
flag_chances AS (
    SELECT *, CASE WHEN flagged THEN 1 - greatest(by_rivals, by_itself) ELSE by_rivals END AS flag FROM turned_rows
)
SELECT
    grp,
    sum(CASE WHEN is_pos THEN weight * flag ELSE 0 END) AS tp,
    sum(CASE WHEN is_pos THEN 0 ELSE weight * flag END) AS fp,
    sum(CASE WHEN is_pos THEN weight * (1 - flag) ELSE 0 END) AS fn,
    sum(CASE WHEN is_pos THEN 0 ELSE weight * (1 - flag) END) AS tn,
    sum(cost_flagged * flag + cost_passed * (1 - flag)) AS total_cost
FROM flag_chances
GROUP BY grp;

-- Adds the intervals of recall and specificity. Each spans that of the counts seen and that of the counts to expect.
CREATE OR REPLACE MACRO sqlroc_with_chosen_intervals(saving_rows, expected) AS TABLE
WITH seen_cells AS (FROM sqlroc_cluster_cells(saving_rows)),
expected_shares AS (
    SELECT
        e.*, metric, hit_unit, miss_unit, ci_low AS seen_low, ci_high AS seen_high,
        CASE WHEN metric = 'recall' THEN e.tp ELSE e.tn END AS hits,
        CASE WHEN metric = 'recall' THEN e.fn ELSE e.fp END AS misses
    FROM sqlroc_rate_intervals('seen_cells') AS s JOIN query_table(expected) AS e ON s.grp IS NOT DISTINCT FROM e.grp
    WHERE metric IN ('recall', 'specificity')
)
SELECT
    grp, min(tp) AS tp, min(fp) AS fp, min(fn) AS fn, min(tn) AS tn, min(total_cost) AS total_cost,
    min(CASE WHEN metric = 'recall' THEN least(seen_low, ci_low) END) AS recall_low,
    min(CASE WHEN metric = 'recall' THEN greatest(seen_high, ci_high) END) AS recall_high,
    min(CASE WHEN metric = 'specificity' THEN least(seen_low, ci_low) END) AS specificity_low,
    min(CASE WHEN metric = 'specificity' THEN greatest(seen_high, ci_high) END) AS specificity_high
FROM sqlroc_with_share_interval('expected_shares')
GROUP BY grp;

-- A row for each group: its threshold, and the figures to expect of it. `bins` are the swept bins of the rows.
CREATE OR REPLACE MACRO sqlroc_on_new_rows(binned_rows, bins, choices, rule) AS TABLE
WITH seen_figures AS MATERIALIZED (FROM sqlroc_at_choices(binned_rows, choices, rule)),
rows_at_stake AS NOT MATERIALIZED (FROM sqlroc_with_savings(binned_rows, 'seen_figures', rule)),
loss_noises AS MATERIALIZED (FROM sqlroc_loss_noise('rows_at_stake')),
rival_verdicts AS (FROM sqlroc_rival_verdicts(bins, 'loss_noises', rule)),
rival_points AS (FROM sqlroc_open(binned_rows, 'rival_verdicts')),
near_rivals AS (FROM sqlroc_rival_odds('rival_points', 'loss_noises', rule)),
expected_counts AS (FROM sqlroc_left_out_counts('rows_at_stake', 'near_rivals'))
SELECT
    s.grp, 0 AS place, threshold, unnest(sqlroc_cutoff_columns(tp, fp, fn, tn)),
    sqlroc_youden_j(tp, fp, fn, tn) AS youden_j, total_cost, sqlroc_ratio(total_cost, tp + fp + fn + tn) AS mean_cost,
    recall_low, recall_high, specificity_low, specificity_high,
    unnest(sqlroc_cutoff_ending(n_missing, n_flagged, given.lower_is_positive))
FROM seen_figures AS s
LEFT JOIN sqlroc_with_chosen_intervals('rows_at_stake', 'expected_counts') AS e ON s.grp IS NOT DISTINCT FROM e.grp
CROSS JOIN sqlroc_given AS given;
