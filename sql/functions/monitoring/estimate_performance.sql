-- What a row would cost as a positive beyond what it would as a negative. A cost that does not apply may be absent.
CREATE OR REPLACE MACRO sqlroc_stake(if_positive, if_negative) AS
coalesce(CASE WHEN isfinite(sqlroc_double(if_positive)) THEN sqlroc_double(if_positive) END, 0)
- coalesce(CASE WHEN isfinite(sqlroc_double(if_negative)) THEN sqlroc_double(if_negative) END, 0);

-- An aggregate: the stake of an unseen positive. Large stakes count for more, since they decide how far a sum can be
-- off. A few positives may have small ones by luck, so that of all rows serves if it is larger.
CREATE OR REPLACE MACRO sqlroc_typical_stake(stake, weight, is_pos) AS
sign(fsum(weight * stake)) * greatest(
    sqlroc_ratio(sum(weight * stake * stake), sum(weight * abs(stake))),
    sqlroc_ratio(sum(weight * stake * stake) FILTER (is_pos), sum(weight * abs(stake)) FILTER (is_pos)), 0
);

-- Each band with the stratum that speaks for its hidden rows: its own, or else that of the reference, or else none.
CREATE OR REPLACE MACRO sqlroc_with_evidence(strata, parts) AS TABLE
WITH covered AS (
    SELECT
        s.*, is_reference,
        CASE WHEN is_covered THEN {
            'part': s.part, 'stratum': stratum, 'n_labels': n_labels, 'rate': rate, 'mean_cost': mean_cost,
            'label_variance': label_variance, 'cost_variance': cost_variance
        } END AS own
    FROM query_table(strata) AS s JOIN query_table(parts) AS p ON s.part = p.part
),
chosen AS (
    SELECT *, coalesce(own, max(own) FILTER (is_reference) OVER (PARTITION BY outer_grp, score)) AS evidence
    FROM covered
)
SELECT
    part, outer_grp, score, flagged, pos, labelled, hidden, evidence, hidden > 0 AND own IS NULL AS is_borrowed,
    pos + CASE WHEN hidden > 0 THEN hidden * evidence.rate ELSE 0 END AS all_pos,
    cost + CASE WHEN hidden > 0 THEN hidden * evidence.mean_cost ELSE 0 END AS all_cost,
    sum(labelled) OVER below - labelled / 2e0 AS labelled_rank,
    sum(labelled + hidden) OVER below - (labelled + hidden) / 2e0 AS rank
FROM chosen
WINDOW below AS (PARTITION BY part ORDER BY score ASC);

-- The AUC from the sum of the positives' ranks, counted from the bottom (Mann and Whitney).
CREATE OR REPLACE MACRO sqlroc_rank_auc(ranks, n_pos, n) AS
sqlroc_ratio(ranks - sqlroc_times(n_pos, n_pos) / 2, sqlroc_times(n_pos, sqlroc_beyond_noise(n, n_pos)));

-- Each part's figures over all scored rows. The bands tie scores that differ, so the AUC gets back what that changes
-- among the labelled rows. With every row labelled it is then exact.
CREATE OR REPLACE MACRO sqlroc_estimates(bands, part_rows) AS TABLE
WITH labelled_areas AS (
    SELECT grp AS part, sqlroc_auc(weight, twice_lost, n_pos, n_neg) AS exact_auc
    FROM sqlroc_corners(part_rows, by_number := true)
    GROUP BY grp, n_pos, n_neg
),
sums AS (
    SELECT
        part, fsum(labelled + hidden) AS n, fsum(all_pos) AS n_pos, fsum(all_cost) AS total_cost,
        fsum(pos) AS seen_pos, sqlroc_ratio(fsum(labelled), n) AS labelled_share,
        coalesce(fsum(all_pos) FILTER (flagged), 0) AS tp, fsum(labelled + hidden) FILTER (flagged) AS n_flagged,
        sqlroc_rank_auc(fsum(all_pos * rank), n_pos, n) AS banded_auc,
        sqlroc_rank_auc(fsum(pos * labelled_rank), seen_pos, fsum(labelled)) AS labelled_banded_auc
    FROM query_table(bands)
    GROUP BY part
)
SELECT
    sums.*, sqlroc_ratio(tp, n_pos) AS recall,
    sqlroc_clamp(banded_auc + coalesce(labelled_share * (exact_auc - labelled_banded_auc), 0), 0, 1) AS auc
FROM sums LEFT JOIN labelled_areas USING (part);

-- A row for each band and figure. `slope` is how far the figure would move if one hidden negative there were positive,
-- and `sd` the standard deviation of what one hidden row adds to it.
CREATE OR REPLACE MACRO sqlroc_band_slopes(bands, estimates, groups) AS TABLE
WITH sloped AS (
    SELECT
        b.*, n, n_pos, seen_pos, labelled_share, has_costs, unit, unnest([
            {'place': 1, 'metric': 'n_pos', 'estimate': n_pos, 'slope': 1},
            {
                'place': 2, 'metric': 'recall', 'estimate': recall,
                'slope': sqlroc_ratio(flagged::INTEGER - recall, n_pos)
            },
            {
                'place': 3, 'metric': 'precision', 'estimate': sqlroc_ratio(tp, n_flagged),
                'slope': sqlroc_ratio(1, n_flagged)
            },
            {
                'place': 4, 'metric': 'auc', 'estimate': auc,
                'slope': sqlroc_ratio(rank - n_pos - auc * (n - 2 * n_pos), n_pos * (n - n_pos))
            },
            {
                'place': 5, 'metric': 'total_cost', 'estimate': total_cost,
                'slope': CASE WHEN flagged THEN flagged_stake ELSE passed_stake END
            }
        ], recursive := true)
    FROM query_table(bands) AS b
    JOIN query_table(estimates) AS e ON b.part = e.part
    JOIN query_table(groups) AS g ON b.outer_grp IS NOT DISTINCT FROM g.grp
)
SELECT
    * REPLACE (CASE WHEN flagged OR metric <> 'precision' THEN hidden ELSE 0 END AS hidden),
    -- One label shows no variance, so it gets the most that there can be.
    sqrt(coalesce(evidence.label_variance, 0.25)) AS label_sd,
    CASE
        WHEN metric = 'total_cost' THEN coalesce(sqrt(evidence.cost_variance), abs(slope) / 2)
        ELSE slope * label_sd
    END AS sd
FROM sloped
WHERE has_costs OR metric <> 'total_cost';

-- A row for each figure and direction (-1 and 1), with what its interval needs on that side. The hidden rows vary by
-- chance, and so does the rate that stands for them. A stratum's rarer class may also be absent from its few labels:
-- `jolt` is how far one more of it among them would move the figure, and `pos_jolt` the number of positives.
CREATE OR REPLACE MACRO sqlroc_estimate_errors(slopes) AS TABLE
WITH by_stratum AS (
    SELECT
        part, place, evidence.n_labels AS n_labels, CASE WHEN evidence.rate <= 0.5 + 1e-9 THEN 1 ELSE -1 END AS rarer,
        sum(hidden * sd * sd) + power(sum(hidden * sd), 2) / n_labels AS variance,
        (1 + sum(hidden) / n_labels) * sum(hidden * sd * label_sd) AS covariance,
        rarer * sum(hidden * slope) AS exposure, (1 + n_labels / sum(hidden)) / n_labels AS per_label,
        rarer * sum(hidden) AS pos_exposure
    FROM query_table(slopes)
    WHERE hidden > 0
    GROUP BY part, place, flagged, evidence
)
SELECT
    part, place, direction, sum(variance) AS variance, sum(covariance) AS covariance,
    sum(greatest(direction * exposure, 0)) AS at_stake,
    coalesce(sqlroc_ratio(sum(greatest(direction * exposure, 0) * abs(exposure) * per_label), at_stake), 0) AS jolt,
    coalesce(sqlroc_ratio(sum(greatest(direction * exposure, 0) * pos_exposure * per_label), at_stake), 0) AS pos_jolt
FROM by_stratum CROSS JOIN (VALUES (-1), (1)) AS sides(direction)
GROUP BY part, place, direction;

-- The positives, recall, precision, AUC and cost of all scored rows, where some have no label. They are estimated from
-- the labels of rows with like scores, and else from those of the value `reference` of the column `across`.
CREATE OR REPLACE MACRO estimate_performance(
    source, label, score, threshold := 'default', across := NULL, reference := NULL,
    cost_fp := NULL, cost_fn := NULL, cost_tp := 0, cost_tn := 0, level := 0.95, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(threshold, reference, z, weight_kind, lower_is_positive) AS (
    SELECT threshold, sqlroc_references(reference), sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_weight_kind(weight_kind, 1)
        AND CASE
            WHEN across IS NULL AND reference IS NULL THEN true ELSE len(sqlroc_with_across(group_by, across)) > 0
        END
),
sqlroc_rows AS (
    FROM sqlroc_rule_input(
        source, label, score, group_by, weight, lower_is_positive, '', cost_fp, cost_fn, cost_tp, cost_tn, across)
),
sqlroc_kept AS MATERIALIZED (
    SELECT
        grp, key, is_pos, d.score, is_float, d.weight, cost_flagged, cost_passed, cost_reviewed, flagged,
        sqlroc_stake(if_tp, if_fp) AS stake_flagged, sqlroc_stake(if_fn, if_tn) AS stake_passed
    FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive) AS d
),
sqlroc_groups AS (
    -- A unit is the weight of one observation, if that is known.
    SELECT
        grp, count(cost_passed) > 0 AS has_costs,
        sqlroc_typical_stake(stake_flagged, k.weight, is_pos) AS flagged_stake,
        sqlroc_typical_stake(stake_passed, k.weight, is_pos) AS passed_stake,
        CASE
            WHEN bool_and(k.weight = 1) OR min(given.weight_kind) = 'frequency' THEN 1
            WHEN min(given.weight_kind) IS NOT NULL
                THEN sqlroc_ratio(sum(sqlroc_times(k.weight, k.weight)), sqlroc_total(k.weight))
        END AS unit
    FROM sqlroc_kept AS k CROSS JOIN sqlroc_given AS given
    GROUP BY grp
),
sqlroc_parts AS MATERIALIZED (
    SELECT p.*, key AS across_value, sqlroc_in_reference(key, given.reference) AS is_reference
    FROM sqlroc_parts('sqlroc_kept', 'across') AS p CROSS JOIN sqlroc_given AS given
),
sqlroc_checked AS (FROM sqlroc_checked_parts('sqlroc_parts')),
sqlroc_sound_parts AS (FROM sqlroc_either(reference IS NULL, 'sqlroc_parts', 'sqlroc_checked')),
sqlroc_members AS MATERIALIZED (
    -- The rows of a reference of several values also make one more part together, which is not shown.
    SELECT grp, key, part, is_reference AND len(given.reference) = 1 AS is_reference
    FROM sqlroc_sound_parts CROSS JOIN sqlroc_given AS given
    UNION ALL
    SELECT grp, key, -min(part) OVER (PARTITION BY grp), true
    FROM sqlroc_parts CROSS JOIN sqlroc_given AS given
    WHERE is_reference AND len(given.reference) > 1
),
sqlroc_all_parts AS (SELECT DISTINCT grp, part, is_reference FROM sqlroc_members),
sqlroc_part_rows AS NOT MATERIALIZED (
    SELECT
        grp, key, is_pos, r.score, is_float, r.weight,
        coalesce(CASE WHEN flagged THEN r.cost_flagged ELSE r.cost_passed END, 0) AS paid,
        paid AS cost_flagged, 0e0 AS cost_passed, paid * paid / r.weight AS cost_reviewed
    FROM sqlroc_rows_by_part('sqlroc_kept', 'sqlroc_members') AS r
),
sqlroc_labelled_rows AS (FROM sqlroc_part_rows WHERE is_pos IS NOT NULL),
sqlroc_marks AS MATERIALIZED (
    SELECT p.part AS grp, p.grp AS outer_grp, e.score, cut
    FROM sqlroc_band_edges('sqlroc_kept') AS e JOIN sqlroc_all_parts AS p ON e.grp IS NOT DISTINCT FROM p.grp
),
sqlroc_totals AS (FROM sqlroc_band_totals('sqlroc_part_rows', 'sqlroc_marks')),
sqlroc_strata AS (FROM sqlroc_with_strata('sqlroc_totals')),
sqlroc_bands AS MATERIALIZED (FROM sqlroc_with_evidence('sqlroc_strata', 'sqlroc_all_parts')),
sqlroc_figures AS (FROM sqlroc_estimates('sqlroc_bands', 'sqlroc_labelled_rows')),
sqlroc_slopes AS MATERIALIZED (FROM sqlroc_band_slopes('sqlroc_bands', 'sqlroc_figures', 'sqlroc_groups')),
sqlroc_found AS (
    SELECT
        part, place, metric, n_pos, labelled_share, unit,
        CASE WHEN n > 0 AND NOT bool_or(hidden > 0 AND evidence IS NULL) THEN estimate END AS value,
        CASE WHEN bool_or(hidden > 0 AND is_borrowed) THEN 'reference' ELSE 'labels' END AS rests_on,
        CASE metric WHEN 'n_pos' THEN seen_pos WHEN 'total_cost' THEN -sqlroc_infinity() ELSE 0 END AS lowest,
        CASE metric WHEN 'n_pos' THEN seen_pos + sum(hidden) WHEN 'total_cost' THEN sqlroc_infinity() ELSE 1 END
            AS highest
    FROM sqlroc_slopes
    GROUP BY part, place, metric, estimate, n, n_pos, seen_pos, labelled_share, unit
),
sqlroc_ends AS (
    -- The score interval of a count of rare events, each a jolt. Recall and the AUC are ratios to the positives, so
    -- their end is divided by how those would have grown there.
    SELECT
        f.*, direction, given.z * unit * jolt / 2 AS half_jolt, unit * variance + half_jolt * half_jolt AS spread,
        direction * given.z * (half_jolt + sqrt(spread)) AS reach,
        CASE WHEN metric IN ('recall', 'auc') THEN sqlroc_ratio(
            reach * unit * (covariance + direction * half_jolt * given.z * pos_jolt / 2), spread * n_pos)
        END AS growth,
        CASE
            -- A sampled row stands for others that are not here, so its own label does not make the figure sure.
            WHEN labelled_share = 1 AND unit > 1 THEN NULL
            WHEN direction IS NULL THEN value
            ELSE sqlroc_clamp(value + reach / greatest(1 + coalesce(growth, 0), 1e-9), lowest, highest)
        END AS one_end
    FROM sqlroc_found AS f
    LEFT JOIN sqlroc_estimate_errors('sqlroc_slopes') AS e ON f.part = e.part AND f.place = e.place
    CROSS JOIN sqlroc_given AS given
),
sqlroc_across AS (
    SELECT
        grp, across_value, place, metric, value AS estimate, min(one_end) AS ci_low, max(one_end) AS ci_high,
        labelled_share, CASE WHEN value IS NOT NULL THEN rests_on END AS basis
    FROM sqlroc_ends JOIN sqlroc_parts USING (part)
    GROUP BY grp, part, across_value, place, metric, value, labelled_share, rests_on
),
sqlroc_whole AS (SELECT * EXCLUDE (across_value) FROM sqlroc_across)
FROM sqlroc_output(CASE WHEN across IS NULL THEN 'sqlroc_whole' ELSE 'sqlroc_across' END, group_by, across := across);
