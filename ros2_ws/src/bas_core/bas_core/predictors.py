"""The ray predictor's variants, apart from it so that a command line can list them without loading numba."""

PREDICTORS = ("combined", "learned", "geometric")  # the first misses the fewest obstacles, and is the default
