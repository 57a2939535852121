"""Tasks with no algorithm and no layout: a plain function, or rows of examples.

Either gives a column of values for each input and output, and a signature is fitted to those.
"""
