"""The increment r(t + 1) − r(t) of the residual at any t, and the lemmas that bound it.

``states`` gives true and constructed residuals, ``majorants`` holds the bounds that several lemmas
share, and ``findings`` decides one against the other.
"""
