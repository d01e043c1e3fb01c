-- The source may well have a column named threshold.
SELECT {row_columns}, error_type, margin, {threshold} AS threshold_used
FROM misclassified('sqlroc_judged', {label}, {score}{options})
