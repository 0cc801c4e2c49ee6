"""One `bas` verb a file. Each has `add_arguments` and `run`, and imports what it needs only in `run`."""
