{{ config(materialized='table') }}

-- The five folds stand in for five months.
UNPIVOT (
    SELECT *, make_date(2026, fold, 1) AS period FROM read_csv('examples/breast_cancer.csv', sample_size = -1)
)
ON logistic, svm, naive_bayes INTO NAME model VALUE score
