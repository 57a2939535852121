"""The next-symbol radius: how far a decoder must look, if it may read what it has written."""
