"""The kit for writing learners."""
