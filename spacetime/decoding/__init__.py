"""A user's own decoder: tokens, position ids and a mask that follow from a layout."""
