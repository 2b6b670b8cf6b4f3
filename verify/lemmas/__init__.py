"""Machinery for the claims about single steps of the paper’s proofs."""
