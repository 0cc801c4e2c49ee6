"""`bas reproduce`: the paper's comparisons."""
