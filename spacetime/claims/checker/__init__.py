"""The checker of certificates, which is all that a proof from `claims` rests on.

It uses the standard library alone, and nothing of the search. A certificate's `check.py` is those of
these modules that its method needs, joined into one file.
"""
