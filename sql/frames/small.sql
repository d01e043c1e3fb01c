-- On a small frame, planning the bins would take longer than sweeping every score.

CREATE OR REPLACE MACRO sqlroc_refine(kept_rows, wanted, n_opened) AS TABLE FROM sqlroc_every_point(kept_rows);

CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1) AS TABLE FROM sqlroc_every_point(input_rows);
