-- The sweep where no copy of the rows can be kept, so that each use of a step reads the source again.

-- Bins come from a score's own binary digits, which needs no look at the others: 10 digits, and up to 14 for a question
-- that opens many bins.
CREATE OR REPLACE MACRO sqlroc_bin_scale(kept_rows, n_opened) AS TABLE
SELECT power(2, 43 - CASE WHEN sqlroc_is_constant(n_opened) THEN least(4, floor(ln(n_opened) / 1.7)) ELSE 3 END) + 1
    AS splitter;

CREATE OR REPLACE MACRO sqlroc_with_bins(kept_rows, bin_scale) AS TABLE
SELECT r.*, sqlroc_blind_bin(score, splitter) AS score_bin
FROM query_table(kept_rows) AS r CROSS JOIN query_table(bin_scale);

-- All rows are totalled again, those of an opened bin by their score. So each counts once, whichever bins were opened.
CREATE OR REPLACE MACRO sqlroc_open(binned_rows, verdicts) AS TABLE
WITH open_bins AS (SELECT grp, bin FROM query_table(verdicts) WHERE is_wanted AND score < high),
split_rows AS (
    SELECT r.* REPLACE (CASE WHEN b.bin IS NULL THEN score_bin ELSE score END AS score_bin)
    FROM query_table(binned_rows) AS r
    LEFT JOIN open_bins AS b ON r.score_bin = b.bin AND r.grp IS NOT DISTINCT FROM b.grp
),
split_steps AS (FROM sqlroc_bin_steps('split_rows'))
FROM sqlroc_swept('split_steps');

-- A whole curve wants every bin, and so needs none.
CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
WITH all_points AS (FROM sqlroc_every_point(input_rows)),
wanted_points AS (FROM sqlroc_refine(input_rows, wanted, n_opened))
FROM query_table(CASE WHEN sqlroc_is_constant(wanted) THEN 'all_points' ELSE 'wanted_points' END);

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, source := '') AS TABLE SELECT * FROM sqlroc_swept_corners(input_rows);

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
