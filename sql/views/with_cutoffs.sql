, sqlroc_deployed AS (SELECT {cutoff_columns} FROM {cutoffs}{of_model})
