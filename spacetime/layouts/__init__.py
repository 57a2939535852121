"""Propose layouts: `proposals.py` for the search, and `discovering.py` for `discover`."""
