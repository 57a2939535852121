"""Stage 3: merge messages that mean the same, and repair wrong entries."""
