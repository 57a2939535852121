"""Stage 2: ways to get a first table, which may have wrong entries and too many messages."""
