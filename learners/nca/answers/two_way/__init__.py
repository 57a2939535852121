"""Learn an automaton in which information flows both ways, so that no single sweep will do.

Each module of `rules/` fits one kind of rule to answered problems, and writes it in the notation.
`stages` tries them in turn, and `fitting` challenges what they find.
"""
