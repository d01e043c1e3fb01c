-- Distributions, intervals and tests. DuckDB has no error function, so the normal tail is built here.

CREATE OR REPLACE MACRO sqlroc_normal_density(z) AS exp(-z * z / 2) / sqrt(2 * pi());

-- The two-sided p-value of a z of 0 or more. Near the middle it takes a power series, and in the
-- tail Laplace's continued fraction, which subtracts nothing and so keeps all its digits.
CREATE OR REPLACE MACRO sqlroc_normal_tails(z) AS
CASE
    WHEN z < 2 THEN 1 - 2 * sqlroc_normal_density(z) * z * list_reduce(
        range(61, 1, -2)::DOUBLE[], lambda sqlroc_rest, sqlroc_odd: 1 + sqlroc_rest * z * z / sqlroc_odd, 1::DOUBLE)
    ELSE 2 * sqlroc_normal_density(z) / list_reduce(
        range(120, 0, -1)::DOUBLE[], lambda sqlroc_rest, sqlroc_k: z + sqlroc_k / sqlroc_rest, z::DOUBLE)
END;

-- The z that leaves 1 - level in the two tails, by Newton's method on the tails' logarithm.
-- Each iterate is wrapped in a list so that its tails are computed once.
CREATE OR REPLACE MACRO sqlroc_critical_z(level) AS
list_reduce(
    range(7)::DOUBLE[],
    lambda sqlroc_z, sqlroc_round: list_transform(
        [sqlroc_normal_tails(sqlroc_z)],
        lambda sqlroc_p: sqlroc_z + ln(sqlroc_p / (1 - level)) * sqlroc_p / (2 * sqlroc_normal_density(sqlroc_z))
    )[1],
    sqrt(-2 * ln(1 - level))
);

-- One end of Wilson's interval: the low end for a negative z.
CREATE OR REPLACE MACRO sqlroc_wilson(rate, n, z) AS
CASE
    WHEN (rate = 0 AND z < 0) OR (rate = 1 AND z > 0) THEN rate
    ELSE (rate + z * z / (2 * n) + z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) / (1 + z * z / n)
END;

-- How many unweighted rows would estimate hits / (hits + misses) as precisely. Under sampling weights
-- that follows from the rate's linearised variance or, where that is 0, from Kish's formula.
CREATE OR REPLACE MACRO sqlroc_effective_n(weight_kind, hits, misses, hit_squares, miss_squares) AS
CASE
    WHEN weight_kind IS DISTINCT FROM 'sampling' THEN CAST(hits + misses AS DOUBLE)
    WHEN hits = 0 OR misses = 0 THEN sqlroc_ratio(power(hits + misses, 2), hit_squares + miss_squares)
    ELSE sqlroc_ratio(
        sqlroc_times(hits, misses) * power(hits + misses, 2),
        hit_squares * power(misses, 2) + miss_squares * power(hits, 2))
END;

-- McNemar's test on the two counts of disagreement. It is the exact binomial test for whole counts
-- up to 10,000 together, and otherwise the normal approximation with a continuity correction.
CREATE OR REPLACE MACRO sqlroc_mcnemar(a, b) AS
CASE
    WHEN abs(a - b) <= 1 THEN 1
    WHEN a + b <= 10000 AND abs(a - round(a)) + abs(b - round(b)) < 1e-9 THEN least(1, 2 * list_sum(list_transform(
        generate_series(0, CAST(least(a, b) AS BIGINT)),
        lambda sqlroc_k: exp(lgamma(a + b + 1) - lgamma(sqlroc_k + 1) - lgamma(a + b - sqlroc_k + 1) - (a + b) * ln(2))
    )))
    ELSE sqlroc_normal_tails((abs(a - b) - 1) / sqrt(a + b))
END;

-- A percentile interval of n sorted values ends this many places from either end.
CREATE OR REPLACE MACRO sqlroc_tail_count(n, level) AS
greatest(1, CAST(floor((n + 1) * (1 - sqlroc_double(level)) / 2 + 1e-9) AS BIGINT));

-- The level is checked here too, because this constant is computed before any row is. The list lets it be a subquery.
CREATE OR REPLACE MACRO sqlroc_z(level) AS
CASE WHEN sqlroc_check_level(level) THEN
    list_transform([sqlroc_double(level)], lambda sqlroc_level: sqlroc_critical_z(sqlroc_level))[1]
END;
