"""Stage 1: draw answered problems, find the neighbours, and order the cells."""
