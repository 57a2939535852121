"""Proofs that an automaton equals the recurrences, on every input of every size."""
