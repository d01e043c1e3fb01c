-- Intervals for a rate. docs/uncertainty.md gives the formulas, and how often they hold.

-- One end of Wilson's interval: the low end for a negative z.
CREATE OR REPLACE MACRO sqlroc_wilson(rate, n, z) AS
CASE
    WHEN (rate = 0 AND z < 0) OR (rate = 1 AND z > 0) THEN rate
    ELSE (rate + z * z / (2 * n) + z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) / (1 + z * z / n)
END;

-- Kish's formula: how many equal observations would hold as much evidence as these unequal ones.
CREATE OR REPLACE MACRO sqlroc_kish(total, squares) AS sqlroc_ratio(sqlroc_times(total, total), squares);

-- What rows add to a variance. A sampling weight counts as one observation with a squared weight, and a frequency
-- weight as that many observations.
CREATE OR REPLACE MACRO sqlroc_spread(is_sampling, weight, squares) AS
CAST(CASE WHEN is_sampling THEN squares ELSE weight END AS DOUBLE);

-- The linearised variance of hits / (hits + misses), from the sums of each side's squared weights.
CREATE OR REPLACE MACRO sqlroc_share_variance(hits, misses, hit_squares, miss_squares) AS
sqlroc_ratio(hit_squares * power(misses, 2) + miss_squares * power(hits, 2), power(hits + misses, 4));

-- How many unweighted rows would estimate hits / (hits + misses) as precisely. Under sampling weights
-- that follows from the rate's linearised variance or, where that is 0, from Kish's formula.
CREATE OR REPLACE MACRO sqlroc_effective_n(is_sampling, hits, misses, hit_squares, miss_squares) AS
CASE
    WHEN NOT coalesce(is_sampling, false) THEN CAST(hits + misses AS DOUBLE)
    WHEN hits = 0 OR misses = 0 THEN sqlroc_kish(hits + misses, hit_squares + miss_squares)
    ELSE sqlroc_ratio(
        sqlroc_share(hits, misses) * sqlroc_share(misses, hits),
        sqlroc_share_variance(hits, misses, hit_squares, miss_squares))
END;

-- The same for any rate whose variance comes from k observations. Half an observation is added to both sides, so
-- that a variance which is small by luck counts for little.
CREATE OR REPLACE MACRO sqlroc_adjusted_n(rate, variance, k) AS
(rate * (1 - rate) + sqlroc_ratio(1, 2 * k)) / (variance + sqlroc_ratio(1, 2 * k * k));

-- The weight that a typical row of these stands for, with one more row of weight `unseen` among them.
CREATE OR REPLACE MACRO sqlroc_unit(total, squares, unseen) AS sqlroc_ratio(squares + unseen * unseen, total + unseen);

-- After 1, 2 or 3 events, Wilson's low end is too high. These are the three one-sided Poisson bounds that replace it,
-- as shares of the count. For k events, the bound is the mean at which fewer than k have the chance `level`. That
-- chance is exp(-mean) times the first k terms of 1 + mean + mean^2 / 2. The mean lies between 0 and k, and 48 halvings
-- find it to 14 digits.
CREATE OR REPLACE MACRO sqlroc_few_bounds(level) AS
list_transform(
    -- sqlroc_v holds k, whether the second term counts, whether the third does, and the level.
    [[1, 0, 0, sqlroc_double(level)], [2, 1, 0, sqlroc_double(level)], [3, 1, 1, sqlroc_double(level)]],
    lambda sqlroc_v: list_reduce(
        list_transform(range(48), lambda sqlroc_i: power(0.5, sqlroc_i) * sqlroc_v[1] / 2),
        lambda sqlroc_mean, sqlroc_step: sqlroc_mean + CASE
            WHEN (1 + sqlroc_v[2] * (sqlroc_mean + sqlroc_step) + sqlroc_v[3] * power(sqlroc_mean + sqlroc_step, 2) / 2)
                * exp(-sqlroc_mean - sqlroc_step) >= sqlroc_v[4] THEN sqlroc_step
            ELSE 0
        END,
        0::DOUBLE
    ) / sqlroc_v[1]
);

-- Which of those bounds applies to this many events, or 1 for none. An effective count is rounded down, unless it is
-- within an eighth of the next whole number.
CREATE OR REPLACE MACRO sqlroc_few(events, few_bounds) AS
CASE
    WHEN events < 1.875 THEN few_bounds[1]
    WHEN events < 2.875 THEN few_bounds[2]
    WHEN events < 3.875 THEN few_bounds[3]
    ELSE 1
END;

-- The low end of the interval of hits / (hits + misses): Wilson's, or the Poisson bound where that is lower.
CREATE OR REPLACE MACRO sqlroc_low_share(hits, misses, z, few_bounds) AS
least(
    sqlroc_wilson(sqlroc_share(hits, misses), hits + misses, -z),
    sqlroc_share(hits, misses) * sqlroc_few(hits, few_bounds)
);

-- Adds the interval of hits / (hits + misses). Each side is counted in rows of its own unit, as a and b, and the
-- ends are weighed back. So a heavy class counts although none of its rows fell here.
CREATE OR REPLACE MACRO sqlroc_with_share_interval(shares) AS TABLE
WITH in_rows AS (
    SELECT *, sqlroc_ratio(hits, hit_unit) AS a, sqlroc_ratio(misses, miss_unit) AS b FROM query_table(shares)
),
row_ends AS (
    SELECT
        r.*, sqlroc_low_share(a, b, given.z, given.few_bounds) AS least_hits,
        sqlroc_low_share(b, a, given.z, given.few_bounds) AS least_misses
    FROM in_rows AS r CROSS JOIN sqlroc_given AS given
)
SELECT
    *, sqlroc_share(hits, misses) AS estimate,
    sqlroc_share(least_hits * hit_unit, (1 - least_hits) * miss_unit) AS ci_low,
    sqlroc_share((1 - least_misses) * hit_unit, least_misses * miss_unit) AS ci_high
FROM row_ends;
