-- The Kolmogorov-Smirnov statistic of each group's rows: the widest gap between the two classes' distributions of
-- scores.
CREATE OR REPLACE MACRO ks_statistic(label, score, weight := 1, lower_is_positive := false) AS
sqlroc_kernel_ks(sqlroc_cases(label, score, weight, lower_is_positive));
