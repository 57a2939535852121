"""Proofs that an automaton gives the same answers as recurrences, or as another automaton."""
