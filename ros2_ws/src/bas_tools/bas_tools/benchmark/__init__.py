"""`bas eval`: the exported models, run through the code that the nodes call, on many robots at once."""
