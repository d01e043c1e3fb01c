"""What there is: the macros, the declared functions, and how names and values are written in SQL."""
