-- The rates of a confusion matrix with their intervals. Each rate is hits / (hits + misses).

-- The confusion matrix of each cluster (`key`); without clusters, of each group. The columns that end in 2 are sums of
-- squared weights, which variances need.
CREATE OR REPLACE MACRO sqlroc_cluster_cells(decided_rows) AS TABLE
WITH by_cell AS (
    SELECT
        grp, key, is_pos, flagged, sqlroc_total(weight) AS n, sum(sqlroc_times(weight, weight)) AS squares,
        count(*) AS n_rows, bool_and(sqlroc_is_probability(score, is_lower)) AS is_probability
    FROM query_table(decided_rows)
    GROUP BY grp, key, sqlroc_bytes(key), is_pos, flagged
)
SELECT
    grp, bool_and(is_probability) AS has_probabilities,
    sqlroc_cell_total(is_pos, flagged, n, true, true) AS tp,
    sqlroc_cell_total(is_pos, flagged, squares, true, true) AS tp2,
    sqlroc_cell_total(is_pos, flagged, n, false, true) AS fp,
    sqlroc_cell_total(is_pos, flagged, squares, false, true) AS fp2,
    sqlroc_cell_total(is_pos, flagged, n, true, false) AS fn,
    sqlroc_cell_total(is_pos, flagged, squares, true, false) AS fn2,
    sqlroc_cell_total(is_pos, flagged, n, false, false) AS tn,
    sqlroc_cell_total(is_pos, flagged, squares, false, false) AS tn2,
    sum(CASE WHEN is_pos THEN n_rows END) AS pos_rows, sum(CASE WHEN NOT is_pos THEN n_rows END) AS neg_rows,
    -- Rows that have a score but no label, where the caller kept their scores.
    sum(CASE WHEN is_pos IS NULL AND flagged THEN n ELSE 0 END) AS unlabelled_flagged,
    sum(CASE WHEN is_pos IS NULL AND flagged THEN squares ELSE 0 END) AS unlabelled_flagged2,
    sum(CASE WHEN is_pos IS NULL AND NOT flagged THEN n ELSE 0 END) AS unlabelled_passed,
    sum(CASE WHEN is_pos IS NULL AND NOT flagged THEN squares ELSE 0 END) AS unlabelled_passed2
FROM by_cell
GROUP BY grp, key, sqlroc_bytes(key);

-- The hits or the misses of a rate: their weight and their squared weights. `unseen` stands in for a row's weight where
-- there is no row. It is the typical weight of the heaviest class that could fall there. `hidden` is as in audits.sql.
CREATE OR REPLACE MACRO sqlroc_side(total, squares, unseen, hidden) AS
{'total': CAST(total AS DOUBLE), 'squares': squares, 'unseen': unseen, 'hidden': hidden};

-- A row for each cluster and rate, with its hits and its misses.
CREATE OR REPLACE MACRO sqlroc_cluster_shares(cells) AS TABLE
WITH weighed_cells AS (
    SELECT
        c.*, sqlroc_ratio(sum(tp2 + fn2) OVER whole, sum(tp + fn) OVER whole) AS pos_weight,
        sqlroc_ratio(sum(fp2 + tn2) OVER whole, sum(fp + tn) OVER whole) AS neg_weight,
        coalesce(pos_weight, neg_weight) AS p, coalesce(neg_weight, pos_weight) AS n, greatest(p, n) AS either,
        greatest(either, sqlroc_ratio(
            sum(unlabelled_flagged2 + unlabelled_passed2) OVER whole,
            sum(unlabelled_flagged + unlabelled_passed) OVER whole)) AS any_row,
        sqlroc_ratio(sum(tp2 + fp2) OVER whole, sum(tp + fp) OVER whole) AS flagged_weight,
        sqlroc_ratio(sum(fn2 + tn2) OVER whole, sum(fn + tn) OVER whole) AS passed_weight,
        sqlroc_hidden(
            given.weight_kind, sum(tp + fn) OVER whole, sum(tp2 + fn2) OVER whole, sum(pos_rows) OVER whole,
            sum(fp + tn) OVER whole, sum(fp2 + tn2) OVER whole, sum(neg_rows) OVER whole) AS hidden
    FROM query_table(cells) AS c CROSS JOIN sqlroc_given AS given
    WINDOW whole AS (PARTITION BY grp)
),
audited_cells AS (
    -- For precision, recall and npv, a hidden row weighs as much as the others on its side of the threshold.
    SELECT
        *, CASE WHEN hidden > 0 THEN coalesce(flagged_weight, hidden) ELSE 0 END AS above,
        CASE WHEN hidden > 0 THEN coalesce(passed_weight, hidden) ELSE 0 END AS below
    FROM weighed_cells
)
SELECT grp, has_probabilities, unnest([
    {'metric': 'accuracy', 'hit': sqlroc_side(tp + tn, tp2 + tn2, either, hidden),
        'miss': sqlroc_side(fp + fn, fp2 + fn2, either, hidden)},
    {'metric': 'precision', 'hit': sqlroc_side(tp, tp2, p, above), 'miss': sqlroc_side(fp, fp2, n, above)},
    {'metric': 'recall', 'hit': sqlroc_side(tp, tp2, p, above), 'miss': sqlroc_side(fn, fn2, p, below)},
    {'metric': 'specificity', 'hit': sqlroc_side(tn, tn2, n, hidden), 'miss': sqlroc_side(fp, fp2, n, hidden)},
    {'metric': 'npv', 'hit': sqlroc_side(tn, tn2, n, below), 'miss': sqlroc_side(fn, fn2, p, below)},
    {'metric': 'flag_rate',
        'hit': sqlroc_side(tp + fp + unlabelled_flagged, tp2 + fp2 + unlabelled_flagged2, any_row, hidden),
        'miss': sqlroc_side(fn + tn + unlabelled_passed, fn2 + tn2 + unlabelled_passed2, any_row, hidden)}
], max_depth := 2)
FROM audited_cells;

-- A row for each group and rate, with its interval. Clusters make each row count for less by the design effect.
CREATE OR REPLACE MACRO sqlroc_rate_intervals(cells) AS TABLE
WITH rate_sums AS (
    SELECT
        grp, metric, bool_and(has_probabilities) AS has_probabilities, fsum(hit.total) AS hits,
        fsum(miss.total) AS misses,
        sqlroc_spread(min(given.is_sampling), hits, sum(hit.squares)) AS hit_squares, min(hit.unseen) AS unseen_hit,
        sqlroc_spread(min(given.is_sampling), misses, sum(miss.squares)) AS miss_squares,
        min(miss.unseen) AS unseen_miss, min(hit.hidden) AS hidden_hit, min(miss.hidden) AS hidden_miss,
        sum(hit.total * hit.total) AS cluster_hits, sum(miss.total * miss.total) AS cluster_misses,
        sum(hit.total * miss.total) AS cluster_both, count(*) FILTER (hit.total + miss.total > 0) AS n_clusters
    FROM sqlroc_cluster_shares(cells) CROSS JOIN sqlroc_given AS given
    GROUP BY grp, metric
),
rate_sizes AS (
    SELECT
        *, sqlroc_share(hits, misses) AS rate,
        sqlroc_adjusted_n(
            rate, sqlroc_share_variance(hits, misses, hit_squares, miss_squares),
            sqlroc_kish(hits + misses, hit_squares + miss_squares)) AS n_by_rows,
        sqlroc_adjusted_n(
            rate,
            sqlroc_unbiased(sqlroc_beyond_noise(
                sqlroc_share_variance(hits, misses, cluster_hits, cluster_misses),
                sqlroc_ratio(2 * hits * misses * cluster_both, power(hits + misses, 4))), n_clusters),
            sqlroc_kish(hits + misses, cluster_hits + 2 * cluster_both + cluster_misses)) AS n_by_clusters
    FROM rate_sums
),
rate_units AS (
    SELECT
        grp, metric, has_probabilities, hits, misses,
        CASE
            WHEN given.is_clustered THEN sqlroc_clamp(n_by_rows / n_by_clusters, 1, sqlroc_infinity())
            ELSE 1
        END AS design_effect,
        sqlroc_ratio(
            hits + misses, sqlroc_effective_n(given.is_sampling, hits, misses, hit_squares, miss_squares)
        ) AS shared_unit,
        given.is_sampling AND given.is_adjusted AS has_own_units,
        design_effect * CASE
            WHEN has_own_units THEN sqlroc_audited_unit(hits, hit_squares, unseen_hit, hidden_hit)
            ELSE shared_unit
        END AS hit_unit,
        design_effect * CASE
            WHEN has_own_units THEN sqlroc_audited_unit(misses, miss_squares, unseen_miss, hidden_miss)
            ELSE shared_unit
        END AS miss_unit
    FROM rate_sizes CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_with_share_interval('rate_units');
