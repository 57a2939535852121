"""Prove two programs on integers equal, with an SMT solver. Start at `search.py`.

A proof rests on `terms.py`, `theories.py` and `obligations.py`, which write SMT-LIB text. The other
modules only look for an invariant, so a fault in one of them can lose a proof but never forge one.
"""
