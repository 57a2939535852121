"""Arrays, expressions and recurrences: how a task and its algorithm are written."""
