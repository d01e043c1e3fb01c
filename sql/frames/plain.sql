-- On a frame with few distinct scores, sweeping them all takes less than planning anything cleverer.

CREATE OR REPLACE MACRO sqlroc_refine(kept_rows, wanted, n_opened) AS TABLE FROM sqlroc_every_point(kept_rows);

CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1, source := '', with_costs := false) AS TABLE
FROM sqlroc_every_point(input_rows);

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, source := '') AS TABLE FROM sqlroc_swept_corners(input_rows);
