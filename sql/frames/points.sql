-- The points of a frame's rows, as NumPy counted them into sqlroc_counted.

CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
SELECT
    grp, score, point, pos, neg, tp, fp, n_pos - tp AS fn, n_neg - fp AS tn, tp + fp AS n_flagged, fp AS fp_steps,
    n_pos, n_neg, n_missing, n_pos + n_neg AS n_scored, n_points, is_float
FROM sqlroc_counted JOIN sqlroc_counted_groups() USING (part);
