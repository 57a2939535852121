"""Proofs against arithmetic, a pattern or another model, as certificates that `check` accepts."""
