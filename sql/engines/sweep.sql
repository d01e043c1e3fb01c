-- The sweep where no copy of the rows can be kept, so that each use of a step reads the source again.

-- Bins come from a score's own binary digits, which needs no look at the others: 12 digits, and up to 14 for a question
-- that opens many bins.
CREATE OR REPLACE MACRO sqlroc_bin_scale(kept_rows, n_opened) AS TABLE
SELECT power(2, 41 - CASE WHEN sqlroc_is_constant(n_opened) THEN least(2, floor(ln(n_opened) / 3)) ELSE 1 END) + 1
    AS splitter;

CREATE OR REPLACE MACRO sqlroc_with_bins(kept_rows, bin_scale) AS TABLE
SELECT r.*, sqlroc_blind_bin(score, splitter) AS score_bin
FROM query_table(kept_rows) AS r CROSS JOIN query_table(bin_scale);

-- A whole curve wants every bin, and so needs none.
CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
WITH all_points AS (FROM sqlroc_every_point(input_rows)),
wanted_points AS (FROM sqlroc_refine(input_rows, wanted, n_opened))
FROM query_table(CASE WHEN sqlroc_is_constant(wanted) THEN 'all_points' ELSE 'wanted_points' END);

-- Areas need no origin, which would have every row totalled twice. Points without a positive weigh nothing in them.
-- Where every use of by_score reads the same columns, `missing` among them, Spark computes it once.
CREATE OR REPLACE MACRO sqlroc_corners(input_rows, source := '') AS TABLE
WITH by_score AS (
    SELECT
        grp, score, sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg, sqlroc_total(missing) AS missing,
        sum(sign(pos)) AS pos_count, sum(sqlroc_times(pos, pos)) AS pos_squares,
        sum(sign(neg)) AS neg_count, sum(sqlroc_times(neg, neg)) AS neg_squares
    FROM query_table(input_rows)
    GROUP BY grp, score
),
weighty_points AS (FROM sqlroc_sweep('by_score') WHERE pos > 0 OR missing > 0 OR point = 0)
FROM sqlroc_as_corners('weighty_points');

CREATE OR REPLACE MACRO sqlroc_near_scores(parted_rows) AS TABLE FROM sqlroc_distinct_scores(parted_rows);

CREATE OR REPLACE MACRO sqlroc_listed_bins(probabilities) AS TABLE
SELECT r.*, e.*
FROM query_table(probabilities) AS r CROSS JOIN sqlroc_listed_edges('sqlroc_given') AS e
WHERE score <= sqlroc_cut(bin_high, is_float, false) AND (bin = 1 OR score > sqlroc_cut(bin_low, is_float, false));

-- A row is totalled once for each fold whose threshold it helps to choose.
CREATE OR REPLACE MACRO sqlroc_training_rows(fold_rows, folds, verdicts := '') AS TABLE
SELECT r.* REPLACE (f.part AS grp)
FROM query_table(fold_rows) AS r JOIN query_table(folds) AS f ON r.outer_grp IS NOT DISTINCT FROM f.grp
WHERE sqlroc_trains(r.grp, f.part, later_folds);

CREATE OR REPLACE MACRO sqlroc_training_bins(fold_rows, folds) AS TABLE
WITH training_rows AS (FROM sqlroc_training_rows(fold_rows, folds))
FROM sqlroc_bin_steps('training_rows') WHERE score IS NOT NULL;
