"""Learn an automaton from inputs and outputs alone.

Most automata are one *sweep*: each cell is computed once, from its symbol and from a *message*
sent by each of a few neighbours. Its rule is a table, and each row of that is an *entry*.

`recipe` runs the `search`, whose stages are `data/`, `starts/` and `refinement/`, and `distilling`.
Where one sweep will not do, the search runs the stages of `two_way/`.
"""
