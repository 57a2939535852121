"""One run of an automaton: as a GIF, or on a page that runs the rule."""
