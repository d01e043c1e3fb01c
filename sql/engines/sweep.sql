-- The sweep where no copy of the rows can be kept, so that each use of a step reads the source again.

-- Counting the rows would take a scan. So bins have 12 binary digits, and up to 14 for a question that opens many.
CREATE OR REPLACE MACRO sqlroc_bin_scale(kept_rows, n_opened) AS TABLE
SELECT sqlroc_splitter(12 + CASE WHEN sqlroc_is_constant(n_opened) THEN least(2, floor(ln(n_opened) / 3)) ELSE 1 END)
    AS splitter;

-- One reading, and one window over the distinct scores. A point without a positive has the weight 0, and stands in
-- for the origin. Where every use of by_score reads the same columns, `missing` among them, Spark computes it once.
CREATE OR REPLACE MACRO sqlroc_corners(input_rows, by_number := false) AS TABLE
WITH by_score AS (
    SELECT
        grp, score, sqlroc_total(pos) AS pos, sqlroc_total(neg) AS neg, sqlroc_total(missing) AS missing,
        sum(sign(pos)) AS pos_count, sum(sqlroc_times(pos, pos)) AS pos_squares,
        sum(sign(neg)) AS neg_count, sum(sqlroc_times(neg, neg)) AS neg_squares
    FROM query_table(input_rows)
    GROUP BY grp, score
),
swept AS (
    SELECT
        *, row_number() OVER sorted AS place, sum(neg_squares) OVER down AS fp_squares,
        sqlroc_count(sum(pos) OVER down) AS tp, sqlroc_count(sum(neg) OVER down) AS fp,
        sqlroc_count(sum(pos) OVER whole) AS n_pos, sqlroc_count(sum(neg) OVER whole) AS n_neg,
        sqlroc_count(sum(missing) OVER whole) AS n_missing,
        sum(pos_count) OVER whole AS pos_rows, sum(pos_squares) OVER whole AS all_pos_squares,
        sum(neg_count) OVER whole AS neg_rows, sum(neg_squares) OVER whole AS all_neg_squares
    FROM by_score
    WINDOW sorted AS (PARTITION BY grp ORDER BY score DESC NULLS LAST),
        down AS (sorted ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
        whole AS (sorted ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
SELECT
    *, pos AS weight, n_pos - tp AS fn, 2 * fp - neg AS twice_lost,
    n_pos + n_neg = pos_rows + neg_rows AND n_pos + n_neg = all_pos_squares + all_neg_squares AS is_unweighted
FROM swept
WHERE pos > 0 OR missing > 0 OR place = 1;

-- Checking the parts themselves saves a scan.
CREATE OR REPLACE MACRO sqlroc_with_a_reference(parts, parted_rows) AS TABLE FROM sqlroc_checked_parts(parts);

CREATE OR REPLACE MACRO sqlroc_near_scores(parted_rows) AS TABLE FROM sqlroc_distinct_scores(parted_rows);

CREATE OR REPLACE MACRO sqlroc_listed_bins(probabilities) AS TABLE
SELECT r.*, e.*
FROM query_table(probabilities) AS r CROSS JOIN sqlroc_listed_edges('sqlroc_given') AS e
WHERE score <= sqlroc_cut(bin_high, is_float, false) AND (bin = 1 OR score > sqlroc_cut(bin_low, is_float, false));

-- A row is totalled once for each fold whose threshold it helps to choose.
CREATE OR REPLACE MACRO sqlroc_training_rows(fold_rows, folds, verdicts) AS TABLE
SELECT r.* REPLACE (f.part AS grp)
FROM query_table(fold_rows) AS r JOIN query_table(folds) AS f ON r.outer_grp IS NOT DISTINCT FROM f.grp
WHERE sqlroc_trains(r.grp, f.part, later_folds);

CREATE OR REPLACE MACRO sqlroc_training_bins(fold_rows, folds) AS TABLE
WITH training_rows AS (FROM sqlroc_training_rows(fold_rows, folds, ''))
FROM sqlroc_bin_steps('training_rows') WHERE score IS NOT NULL;

-- Finding the groups that lack labels would take a scan.
CREATE OR REPLACE MACRO sqlroc_partly_labelled(scored_rows) AS TABLE FROM query_table(scored_rows);
