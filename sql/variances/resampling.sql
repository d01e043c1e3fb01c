-- The Poisson bootstrap: each observation enters a replicate a Poisson(1) number of times. That number
-- is a hash of the seed, the replicate and the row's own values, so row order and threads cannot matter.

-- Rows that are alike merge into one unit of `copies` observations, with the values of one of them.
CREATE OR REPLACE MACRO sqlroc_units(input_rows) AS TABLE
WITH observations AS (
    SELECT
        r.*,
        CASE WHEN sqlroc_is_sampling(given.weight_kind) THEN CAST(weight AS DOUBLE) ELSE 1 END AS unit_weight,
        hash(sqlroc_by_class(is_pos, if_tp, if_fp), sqlroc_by_class(is_pos, if_fn, if_tn)) AS costs
    FROM query_table(input_rows) AS r CROSS JOIN sqlroc_given AS given
    WHERE score IS NOT NULL
),
merged AS (
    SELECT
        grp, score, is_float, is_pos, unit_weight, hash(score, is_pos, unit_weight, costs) AS identity,
        fsum(weight / unit_weight) AS copies, fsum(cost_flagged) AS cost_flagged, fsum(cost_passed) AS cost_passed
    FROM observations
    GROUP BY grp, score, is_float, is_pos, unit_weight, costs
)
SELECT
    grp, score, is_float, is_pos, identity, copies, unit_weight,
    cost_flagged / copies AS cost_flagged, cost_passed / copies AS cost_passed
FROM merged;

-- The chances of at most 0, 1, 2, ... draws, for a mean of up to 50. The list ends at 12 + 2.2 * mean draws, because
-- more are too rare to matter.
CREATE OR REPLACE MACRO sqlroc_poisson_steps(mean) AS
list_transform(
    generate_series(0, CAST(12 + 2.2 * mean AS BIGINT)),
    lambda sqlroc_most: list_sum(list_transform(
        generate_series(0, sqlroc_most), lambda sqlroc_k: exp(sqlroc_k * ln(mean) - mean - lgamma(sqlroc_k + 1))))
);

-- A number between 0 and 1, from the top 52 bits of a hash.
CREATE OR REPLACE MACRO sqlroc_uniform(bits) AS (CAST(bits >> 12 AS DOUBLE) + 0.5) / power(2, 52);

-- A Poisson number for a mean above 50: the standard normal number z, corrected for skew (Cornish-Fisher).
CREATE OR REPLACE MACRO sqlroc_large_poisson(mean, z) AS greatest(0, round(mean + sqrt(mean) * z + (z * z - 1) / 6));

-- A standard normal number from a hash (Box-Muller).
CREATE OR REPLACE MACRO sqlroc_normal(bits) AS
sqrt(-2 * ln(sqlroc_uniform(bits))) * cos(2 * pi() * sqlroc_uniform(hash(bits)));

-- The units with their sqlroc_poisson_steps. The first four get columns of their own, because they settle nearly every
-- draw of a single row without a search of the list.
CREATE OR REPLACE MACRO sqlroc_chances(units) AS TABLE
WITH poisson AS (
    SELECT copies, sqlroc_poisson_steps(copies) AS steps
    FROM (SELECT DISTINCT copies FROM query_table(units) WHERE copies <= 50)
)
SELECT u.*, steps, steps[1] AS none, steps[2] AS one, steps[3] AS two, steps[4] AS three
FROM query_table(units) AS u LEFT JOIN poisson USING (copies);

-- How often each unit of sqlroc_chances was drawn in its `replicate`. Replicate 0 is the data as they are.
CREATE OR REPLACE MACRO sqlroc_draws(entries) AS TABLE
WITH rolled AS (
    SELECT *, hash(xor(identity, hash(salt, replicate))) AS bits, sqlroc_uniform(bits) AS roll FROM query_table(entries)
)
SELECT
    *,
    CASE
        WHEN replicate = 0 THEN copies
        WHEN roll < three THEN CAST(roll >= none AS DOUBLE) + CAST(roll >= one AS DOUBLE) + CAST(roll >= two AS DOUBLE)
        WHEN copies <= 50 THEN len(list_filter(steps, lambda sqlroc_step: sqlroc_step <= roll))
        ELSE sqlroc_large_poisson(copies, sqlroc_normal(bits))
    END AS drawn
FROM rolled;

-- The draws as rows for the sweep, each `times` over.
CREATE OR REPLACE MACRO sqlroc_repeat(draws, times) AS TABLE
SELECT
    first_part + replicate AS grp, is_pos, score, is_float, score_bin, unit_weight * repeats AS weight,
    cost_flagged * repeats AS cost_flagged, cost_passed * repeats AS cost_passed, 0e0 AS cost_reviewed
FROM (SELECT *, times AS repeats FROM query_table(draws))
WHERE repeats > 0;
