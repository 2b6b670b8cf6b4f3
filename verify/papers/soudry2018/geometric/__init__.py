"""Machinery for the claims about the SVM, its levels and their constants."""
