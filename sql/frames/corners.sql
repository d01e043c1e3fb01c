-- The corners of a frame's rows, as NumPy counted them into sqlroc_counted.

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, by_number := false) AS TABLE
SELECT
    grp, score, pos AS weight, pos, neg, tp, fp, n_pos - tp AS fn, 2 * fp - neg AS twice_lost,
    pos AS pos_squares, neg AS neg_squares, fp AS fp_squares, true AS is_unweighted, n_missing, n_pos, n_neg,
    n_pos AS pos_rows, n_pos AS all_pos_squares, n_neg AS neg_rows, n_neg AS all_neg_squares
FROM sqlroc_counted JOIN sqlroc_counted_groups() USING (part);
