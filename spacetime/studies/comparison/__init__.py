"""Several learners on the same problems, as independent jobs."""
