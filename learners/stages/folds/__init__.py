"""Formulas on a line: registers that sweep it, and an answer that is made from them."""
