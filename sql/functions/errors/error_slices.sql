-- The size of a class. In an audit its errors may all be heavy, so it counts in rows of at least the hidden weight.
CREATE OR REPLACE MACRO sqlroc_slice_size(total, spread, hidden) AS
sqlroc_kish(total, greatest(spread, total * hidden));

-- The rates, effective numbers of rows and variance that the tests need, for a slice or for the rest.
CREATE OR REPLACE MACRO sqlroc_slice_figures(
    tp, fp, fn, tn, pos_spread, neg_spread, cost, losses, squared_losses, hidden
) AS {
    'fnr': sqlroc_fnr(tp, fn), 'pos_size': sqlroc_slice_size(tp + fn, pos_spread, hidden),
    'fpr': sqlroc_fpr(fp, tn), 'neg_size': sqlroc_slice_size(fp + tn, neg_spread, hidden),
    'error_rate': sqlroc_error_rate(tp, fp, fn, tn), 'mean_cost': sqlroc_ratio(cost, tp + fp + fn + tn),
    'variance': sqlroc_mean_variance(
        pos_spread + neg_spread, losses, squared_losses, sqlroc_ratio(cost, tp + fp + fn + tn), tp + fp + fn + tn,
        sqlroc_kish(tp + fp + fn + tn, pos_spread + neg_spread))
};

-- The squared weights of some rows, as if each had the typical weight that hidden rows would give them.
CREATE OR REPLACE MACRO sqlroc_audited_squares(total, squares, hidden) AS
CASE WHEN hidden > 0 THEN total * sqlroc_audited_unit(total, squares, 0, hidden) ELSE squares END;

-- The other slices' sum: of those before this one and those after it, since a subtraction would leave noise.
CREATE OR REPLACE MACRO sqlroc_of_the_rest(x, grp, feature, number) AS
coalesce(
    sum(x) OVER (PARTITION BY grp, feature ORDER BY number ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)
+ coalesce(
    sum(x) OVER (PARTITION BY grp, feature ORDER BY number ASC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), 0);

-- The z of the one-sided test that rate a is above rate b.
CREATE OR REPLACE MACRO sqlroc_is_higher(a, n_a, b, n_b) AS
CASE WHEN a > b THEN sqlroc_rates_differ(a, n_a, b, n_b) ELSE 0 END;

-- The errors for each value, or each range of a number or date, of the listed columns. excess_errors and excess_cost
-- are what lies beyond the rate of the other rows. The slices most surely worse than the rest come first or, given
-- costs, those with the largest excess cost.
CREATE OR REPLACE MACRO error_slices(
    source, label, score, features, threshold := 'default', min_rows := 30, weight_kind := NULL,
    group_by := [], weight := 1, lower_is_positive := false, bins := 10, level := 0.95, cost_fp := NULL, cost_fn := NULL
) AS TABLE
WITH sqlroc_given(threshold, min_rows, bins, z, weight_kind, lower_is_positive) AS (
    SELECT threshold, min_rows, bins, sqlroc_z(level), CAST(weight_kind AS VARCHAR), lower_is_positive
    WHERE sqlroc_check_threshold('threshold', threshold) AND sqlroc_check_level(level)
        AND sqlroc_check_whole('bins', bins, 1, 10000) AND sqlroc_check_whole('min_rows', min_rows, 0, 1000000000000)
        AND sqlroc_expect(len(sqlroc_names(features)) > 0, 'features', features, 'a list of column names.')
),
sqlroc_featured AS (FROM sqlroc_with_features(source, features)),
sqlroc_rows AS (
    SELECT r.*, sqlroc_spread(sqlroc_is_sampling(given.weight_kind), r.weight, sqlroc_times(r.weight, r.weight)) AS spread
    FROM sqlroc_input(
        'sqlroc_featured', label, score, group_by, weight, lower_is_positive,
        extra := {
            'features': sqlroc_features, 'if_fp': cost_fp, 'if_fn': cost_fn,
            'has_costs': sqlroc_has_costs('', cost_fp, cost_fn)
        }
    ) AS r
    CROSS JOIN sqlroc_given AS given
    WHERE sqlroc_check_weight_kind(given.weight_kind, r.weight) AND CASE
        WHEN is_pos IS NULL OR NOT extra.has_costs THEN true
        WHEN is_pos THEN sqlroc_check_cost('cost_fn', extra.if_fn)
        ELSE sqlroc_check_cost('cost_fp', extra.if_fp)
    END
),
sqlroc_decided AS (
    -- Without costs, each error loses 1.
    SELECT
        *, extra.features AS features, extra.has_costs AS has_costs,
        CASE
            WHEN flagged = is_pos THEN 0
            WHEN has_costs THEN sqlroc_by_class(is_pos, extra.if_fn, extra.if_fp)
            ELSE 1
        END AS loss
    FROM sqlroc_decide('sqlroc_rows', given.threshold, given.lower_is_positive)
),
sqlroc_numbered_slices AS (
    SELECT *, row_number() OVER (PARTITION BY grp, feature ORDER BY slice ASC, value ASC NULLS LAST) AS i
    FROM sqlroc_slices('sqlroc_decided')
),
sqlroc_rests AS (
    SELECT
        *,
        sqlroc_of_the_rest(tp, grp, feature, i) AS r_tp, sqlroc_of_the_rest(fp, grp, feature, i) AS r_fp,
        sqlroc_of_the_rest(fn, grp, feature, i) AS r_fn, sqlroc_of_the_rest(tn, grp, feature, i) AS r_tn,
        sqlroc_of_the_rest(pos_spread, grp, feature, i) AS r_pos,
        sqlroc_of_the_rest(neg_spread, grp, feature, i) AS r_neg,
        sqlroc_of_the_rest(cost, grp, feature, i) AS r_cost, sqlroc_of_the_rest(losses, grp, feature, i) AS r_losses,
        sqlroc_of_the_rest(squared_losses, grp, feature, i) AS r_squared
    FROM sqlroc_numbered_slices
),
sqlroc_rated AS (
    SELECT
        s.*, tp + fp + fn + tn AS n,
        sqlroc_effective_n(
            sqlroc_is_sampling(given.weight_kind), fp + fn, tp + tn,
            sqlroc_audited_squares(fp + fn, error_squares, hidden),
            sqlroc_audited_squares(tp + tn, right_squares, hidden)
        ) AS effective_n,
        sqlroc_slice_figures(tp, fp, fn, tn, pos_spread, neg_spread, cost, losses, squared_losses, hidden) AS own,
        sqlroc_slice_figures(r_tp, r_fp, r_fn, r_tn, r_pos, r_neg, r_cost, r_losses, r_squared, hidden) AS rest
    FROM sqlroc_with_hidden('sqlroc_rests', 'sqlroc_rows', weight_kind) AS s CROSS JOIN sqlroc_given AS given
),
sqlroc_tested AS (
    SELECT
        *, CASE WHEN has_costs THEN cost - n * rest.mean_cost END AS excess_cost,
        greatest(
            sqlroc_is_higher(own.fnr, own.pos_size, rest.fnr, rest.pos_size),
            sqlroc_is_higher(own.fpr, own.neg_size, rest.fpr, rest.neg_size),
            (own.mean_cost - rest.mean_cost) / NULLIF(sqrt(own.variance + rest.variance), 0)
        ) AS strongest
    FROM sqlroc_rated
),
sqlroc_result AS (
    SELECT
        grp, feature, value, n, tp, fp, fn, tn, own.error_rate AS error_rate,
        sqlroc_wilson(own.error_rate, effective_n, -given.z) AS error_rate_low,
        sqlroc_wilson(own.error_rate, effective_n, given.z) AS error_rate_high,
        fp + fn - n * rest.error_rate AS excess_errors,
        sqlroc_recall(tp, fn) AS recall, CASE WHEN has_costs THEN cost END AS total_cost, excess_cost,
        -- The strongest of three one-sided tests (Bonferroni): 3 times half of the two-sided p-value.
        CASE WHEN rest.error_rate IS NOT NULL THEN least(1, 1.5 * sqlroc_normal_tails(strongest)) END AS p_value,
        row_number() OVER (
            PARTITION BY grp
            ORDER BY
                -- Rounded to 9 or 12 decimals, so that noise does not order equal slices.
                round(CASE WHEN has_costs THEN 1e9 * excess_cost ELSE 1e12 * (error_rate_low - rest.error_rate) END)
                    DESC NULLS LAST,
                feature ASC, slice ASC, value ASC NULLS LAST
        ) AS place
    FROM sqlroc_tested CROSS JOIN sqlroc_given AS given
    WHERE CASE WHEN sqlroc_is_sampling(given.weight_kind) THEN n_rows ELSE n END >= given.min_rows * (1 - 1e-13)
)
FROM sqlroc_output('sqlroc_result', group_by);
