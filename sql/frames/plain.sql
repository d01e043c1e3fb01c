-- On a frame with few distinct scores, sweeping them all takes less than planning anything cleverer.

CREATE OR REPLACE MACRO sqlroc_points_of_kept(kept_rows, wanted, n_opened) AS TABLE FROM sqlroc_every_point(kept_rows);

CREATE OR REPLACE MACRO sqlroc_corners(input_rows, by_number := false) AS TABLE
WITH tied_totals AS MATERIALIZED (FROM sqlroc_tied_totals(input_rows)),
class_totals AS (FROM sqlroc_class_totals('tied_totals')),
found AS (FROM sqlroc_summed_corners('tied_totals'))
FROM sqlroc_with_totals('found', 'class_totals');
