"""The virtual gauge: how it is learnt, saved, run, exported and put to use."""
