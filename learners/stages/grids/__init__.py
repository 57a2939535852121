"""The search for formulas on two axes: dynamic programs, stencils and fixed points."""
