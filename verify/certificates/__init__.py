"""Proofs about one problem: an enclosure of an iterate, and a bound for every later step.

This package only proposes witnesses. ``verify.checker`` does all the rigorous work.
"""

from verify.certificates.certificate import Certificate, Rate
from verify.certificates.enclosure import Enclosure, enclose
from verify.certificates.proving import certify

__all__ = ["Certificate", "Enclosure", "Rate", "certify", "enclose"]
