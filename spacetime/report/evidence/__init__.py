"""The page of `analyze`, which draws the evidence for its verdict."""
