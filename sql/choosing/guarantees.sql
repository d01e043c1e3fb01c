-- Limits that hold on new rows. A point is `sure` if so few errors would be unlikely, were its true rate only the
-- minimum. given.alpha is the chance of being wrong that each limit may take, and given.alpha_z its normal quantile.

-- The chance of being wrong, shared equally among the minimums that were given.
CREATE OR REPLACE MACRO sqlroc_alpha(confidence, min_recall, min_specificity, min_precision) AS
sqlroc_ratio(
    1 - sqlroc_double(confidence),
    sign(sqlroc_double(min_recall)) + sign(sqlroc_double(min_specificity)) + sign(sqlroc_double(min_precision))
);

-- The z that leaves alpha in one tail. The list of one item only makes DuckDB compute alpha once.
CREATE OR REPLACE MACRO sqlroc_alpha_z(alpha) AS
list_transform(
    [alpha], lambda sqlroc_alpha: CASE
        WHEN sqlroc_alpha > 0 AND sqlroc_alpha < 0.5 THEN sqlroc_critical_z(1 - 2 * sqlroc_alpha) END
)[1];

CREATE OR REPLACE MACRO sqlroc_check_confidence(confidence, min_recall, min_specificity, min_precision) AS
CASE
    WHEN confidence IS NULL THEN true
    WHEN sqlroc_expect(
        sqlroc_double(confidence) > 0.5 AND sqlroc_double(confidence) < 1, 'confidence', confidence,
        'between 0.5 and 1, such as 0.95.')
    THEN sqlroc_expect(
        sqlroc_alpha(confidence, min_recall, min_specificity, min_precision) IS NOT NULL, 'confidence', confidence,
        'given with min_recall, min_specificity or min_precision, which it guarantees.')
END;

-- The rows, checked for a guarantee. Its tests count observed rows, so in each class that they count, a weight must be
-- 1 or a whole number of repeats. A sampled row of any class may stand for unseen rows of the other.
CREATE OR REPLACE MACRO sqlroc_countable(input_rows) AS TABLE
SELECT r.*
FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
WHERE CASE
    WHEN score IS NULL OR given.alpha IS NULL THEN true
    WHEN weight = 1 AND given.weight_kind IS DISTINCT FROM 'sampling' THEN true
    WHEN coalesce(given.weight_kind, 'sampling') = 'sampling' THEN sqlroc_expect(
        false, 'weight', weight,
        'a plain 1 for this guarantee, and no sampling weight: a sample may lack the very rows that would break it. '
        || 'If every positive was kept, '
        || 'weight_kind ''downsampled'' allows a guarantee of recall. If weights count repeated rows, give '
        || 'weight_kind ''frequency''. Otherwise pass, without weights, only rows that were picked at random, '
        || 'whatever their score.')
    WHEN is_pos IS NULL THEN true
    WHEN given.limits['min_precision'] = 0
        AND CASE WHEN is_pos THEN given.limits['min_recall'] ELSE given.limits['min_specificity'] END = 0 THEN true
    ELSE sqlroc_expect(
        given.weight_kind = 'frequency' AND weight = floor(weight), 'weight', weight,
        '1 on the ' || CASE WHEN is_pos THEN 'positives' ELSE 'negatives' END
        || ' for this guarantee. If weights count '
        || 'repeated rows, give whole numbers and weight_kind ''frequency''. Sampling weights allow no guarantee '
        || 'on the class that they thin; if it was thinned whatever its scores, leave them out '
        || 'to guarantee its recall or specificity.')
END;

-- The squared z of the likelihood-ratio test that there are fewer misses in n rows than a hit rate of `rate` would
-- give. It is 0 where there are not fewer.
CREATE OR REPLACE MACRO sqlroc_deviance(misses, n, rate) AS
CASE
    WHEN misses >= n * (1 - rate) THEN 0
    ELSE 2 * (misses * ln(greatest(misses, 1) / (n * (1 - rate))) + (n - misses) * ln((n - misses) / (n * rate)))
END;

-- The exact binomial test. The 1e-9 lets a chance that equals alpha pass despite rounding.
CREATE OR REPLACE MACRO sqlroc_is_unlikely(misses, n, rate, alpha) AS
sqlroc_binomial_cdf(misses, n, rate) <= alpha * (1 + 1e-9);

-- Whether so few misses in n rows show that the true hit rate is at least `rate`. The exact binomial chance lies
-- between the normal approximations for `misses` and for one more (Zubkov and Serov), so the slow exact test runs only
-- where those two disagree.
CREATE OR REPLACE MACRO sqlroc_is_sure_rate(misses, n, rate, alpha, z) AS
CASE
    WHEN rate = 0 THEN true
    WHEN sqlroc_deviance(misses, n, rate) < z * z THEN false
    WHEN sqlroc_deviance(misses + 1, n, rate) > z * z THEN true
    ELSE sqlroc_is_unlikely(misses, n, rate, alpha)
END;

-- Precision does not fall steadily with the threshold, so it is tested in walks. A walk goes down the tested ranks, and
-- ends at the first that fails. A rank is a number of flagged rows. The first is the fewest that could pass without a
-- false alarm, and there are 32 to each doubling. This counts those up to `rank`. The 1e-9 keeps rounding from moving
-- a whole number.
CREATE OR REPLACE MACRO sqlroc_tested_ranks(rank, rate, alpha) AS
CASE WHEN rate > 0 AND rate < 1 AND rank > 0
    THEN greatest(0, 1 + floor(32 * ln(rank / ceil(ln(alpha) / ln(rate) - 1e-9)) / ln(2e0) + 1e-9))
    ELSE 0
END;

-- How many walks have begun by `rank`: one at the first tested rank, and one more each time that the rank quadruples.
CREATE OR REPLACE MACRO sqlroc_walks_begun(rank, rate, alpha) AS ceil(sqlroc_tested_ranks(rank, rate, alpha) / 64e0);

-- The walks that count, and that share alpha. One that began beyond as many rows as there are positives would be lost.
CREATE OR REPLACE MACRO sqlroc_n_walks(n_pos, rate, alpha) AS greatest(sqlroc_walks_begun(n_pos, rate, alpha), 1);

-- Whether n rows would fail even without a false alarm. A walk passes over such points.
CREATE OR REPLACE MACRO sqlroc_are_too_few(n, rate, alpha) AS n * ln(NULLIF(rate, 0)) > ln(alpha) + 1e-9;

-- Whether a step, which takes the rows flagged from `before` to `after`, holds the first row beyond a tested rank.
CREATE OR REPLACE MACRO sqlroc_passes_rank(before, after, rate, alpha) AS
sqlroc_tested_ranks(after - 1, rate, alpha) > sqlroc_tested_ranks(before - 1, rate, alpha);

-- What stands for the rows flagged after the last point: so many that it passes a rank, and is tested.
CREATE OR REPLACE MACRO sqlroc_beyond_last(n) AS 2e0 * n + 1;

-- Whether a bin must be opened for a guarantee. The arguments are the bin's columns, as in sqlroc_best_can_win.
CREATE OR REPLACE MACRO sqlroc_sure_can_win(
    grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, maximize, limits, alpha, z
) AS
CASE
    -- A tested point may also end the bin before the one that passes its rank. Where even a bin's best case is under
    -- the minimum, the point before it fails too, and so ends the same walks.
    WHEN limits['min_precision'] > 0 THEN sqlroc_passes_rank(
        tp + fp - (pos + neg),
        coalesce(
            min(CASE WHEN pos + neg > 0 THEN tp + fp END) OVER (
                PARTITION BY grp ORDER BY n_flagged DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
            sqlroc_beyond_last(tp + fp)),
        limits['min_precision'], alpha)
        AND (sqlroc_reaches(sqlroc_precision(tp, best_fp), limits['min_precision']) OR sqlroc_are_too_few(
            tp + fp - (pos + neg), limits['min_precision'],
            alpha / sqlroc_n_walks(tp + fn, limits['min_precision'], alpha)))
    ELSE sqlroc_best_can_win(
        grp, pos, neg, tp, fp, best_fp, fn, tn, best_tn, n_flagged, best_flagged, n_scored, maximize, limits,
        could := sqlroc_is_sure_rate(fn, tp + fn, limits['min_recall'], alpha, z)
            AND sqlroc_is_sure_rate(best_fp, fp + tn, limits['min_specificity'], alpha, z),
        does := sqlroc_is_sure_rate(fn, tp + fn, limits['min_recall'], alpha, z)
            AND sqlroc_is_sure_rate(fp, fp + tn, limits['min_specificity'], alpha, z))
END;

-- Adds is_precise: whether a walk reaches the point. A point's `walk` is the last that has begun by then.
CREATE OR REPLACE MACRO sqlroc_with_walks(points) AS TABLE
WITH labelled_points AS (
    SELECT
        p.*, given.limits['min_precision'] AS least_precision,
        coalesce(lead(tp + fp) OVER (PARTITION BY grp ORDER BY score DESC), sqlroc_beyond_last(tp + fp))
            AS next_flagged,
        sqlroc_n_walks(n_pos, given.limits['min_precision'], given.alpha) AS n_walks
    FROM query_table(points) AS p CROSS JOIN sqlroc_given AS given
    WHERE pos + neg > 0 OR point = 0
),
walked_points AS (
    SELECT
        p.*, least(sqlroc_walks_begun(next_flagged - 1, least_precision, given.alpha), n_walks) AS walk,
        CASE
            WHEN NOT sqlroc_passes_rank(tp + fp, next_flagged, least_precision, given.alpha) THEN NULL
            WHEN sqlroc_are_too_few(tp + fp, least_precision, given.alpha / n_walks) THEN NULL
            -- Two bounds spare most points the slow exact test: that of sqlroc_is_sure_rate, and Chernoff's.
            WHEN sqlroc_deviance(fp, tp + fp, least_precision) < given.alpha_z * given.alpha_z THEN false
            WHEN sqlroc_deviance(fp, tp + fp, least_precision) > -2 * ln(given.alpha / n_walks) THEN true
            ELSE sqlroc_is_unlikely(fp, tp + fp, least_precision, given.alpha / n_walks)
        END AS passes
    FROM labelled_points AS p CROSS JOIN sqlroc_given AS given
)
SELECT
    *,
    least_precision = 0 OR passes AND walk > max(CASE WHEN NOT passes THEN walk ELSE 0 END) OVER (
        PARTITION BY grp ORDER BY score DESC ROWS UNBOUNDED PRECEDING) AS is_precise
FROM walked_points;

-- The best point among those whose minimums are sure.
CREATE OR REPLACE MACRO sqlroc_sure_rule(points, metric, least_magnitude := 1) AS TABLE
WITH tested_points AS (
    SELECT
        p.*,
        CASE
            WHEN NOT sqlroc_is_sure_rate(fn, n_pos, given.limits['min_recall'], given.alpha, given.alpha_z) THEN false
            WHEN NOT sqlroc_is_sure_rate(fp, n_neg, given.limits['min_specificity'], given.alpha, given.alpha_z)
                THEN false
            ELSE is_precise
        END AS is_sure
    FROM sqlroc_with_walks(points) AS p CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_best_rule(
    'tested_points', CASE WHEN is_sure THEN metric END, given.limits, least_magnitude := least_magnitude
);
