SELECT {row_columns}, error_type, margin
FROM misclassified('sqlroc_judged', {label}, {score}{options})
