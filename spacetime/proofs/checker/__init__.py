"""The checker of certificates, which is all that a certified proof rests on.

It uses the standard library alone, and nothing of the search. A certificate's `check.py` is these
modules joined into one file, so no two of them define the same name.
"""
