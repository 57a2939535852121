"""Proofs about a rule on every input of every size. Start at `provers.py`."""
