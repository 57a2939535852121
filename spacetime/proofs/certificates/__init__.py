"""Certificates: proofs as plain data, which the checker in `../checker` judges."""
