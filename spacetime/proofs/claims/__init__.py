"""Proofs that a rule meets a claim: an equation in numbers, a pattern or a grammar."""
