"""Sums and maxima over t ≥ T of products of iterated logarithms (docs/checker.md, section 7).

A monomial is its exponents: (e_0, …, e_(M−1)) stands for 1/(L_0^e_0 ⋯ L_(M−1)^e_(M−1)), where
L_0 = t and L_(j+1) = log L_j.
"""

from typing import TypeAlias

from flint import arb, fmpq

from verify.checker.basics import Rejected, Time, require, total

Monomial: TypeAlias = tuple[int | fmpq, ...]


def times(*factors: Monomial) -> Monomial:
    return tuple(map(sum, zip(*factors, strict=True)))


class Logs:
    """L_1(T), …, L_M(T), as ``values``. So ``values[j]`` is the logarithm of L_j(T)."""

    def __init__(self, time: Time, depth: int) -> None:
        reason = f"at depth {depth} the start is too early for L_{depth}(t) to be defined"
        require(time.size > 0, reason)
        self.values = [time.log()]
        while len(self.values) < depth:
            require(self.values[-1] > 0, reason)
            self.values.append(self.values[-1].log())

    def ratio(self, k: int, m: int) -> Monomial:
        """1/(L_k ⋯ L_(m−1)). With k = 0 it is g_m, the derivative of L_m."""
        return tuple(int(k <= j < m) for j in range(len(self.values)))

    def at_start(self, monomial: Monomial) -> arb:
        return (-total(log * e for log, e in zip(self.values, monomial, strict=True))).exp()

    def largest(self, monomial: Monomial) -> arb:
        """A bound that holds for every t ≥ T."""
        k = next((j for j, e in enumerate(monomial) if e != 0), None)
        return arb(1) if k is None else self._dominate(monomial, k, monomial[k])[0]

    def sum(self, monomial: Monomial) -> arb:
        """A bound on the sum over all whole t ≥ T."""
        k = next((j for j, e in enumerate(monomial) if e != 1), 0)
        size, decay = self._dominate(monomial, k, monomial[k] - 1)
        return size * (self.at_start(self.ratio(0, k + 1)) + 1 / decay)

    def _dominate(self, monomial: Monomial, k: int, excess: int | fmpq) -> tuple[arb, arb]:
        """C and ε > 0 with L_k^(−excess) · Π_(j>k) L_j^(−e_j) ≤ C·(L_k/L_k(T))^(−ε) for t ≥ T."""
        require(excess > 0, "a term of the defect does not decay fast enough")
        later = range(k + 1, len(monomial))
        falling = total(self.values[j] * monomial[j] for j in later if monomial[j] > 0)
        powers = [max(-monomial[j], 0) for j in later]
        start = touch = self.values[k]
        for _ in range(1000):
            # The tangent, at L_(k+1) = touch, to the logarithm of the factors that grow.
            height, slope, value, chain = arb(0), arb(0), touch, arb(1)
            for power in powers:
                chain, value = chain / value, value.log()
                height, slope = height + value * power, slope + chain * power
            if 2 * slope <= excess:
                tangent = height + slope * (start - touch)
                return (tangent - falling - start * excess).exp(), excess - slope
            touch = (2 * touch).max(arb(sum(powers)) / excess)
        raise Rejected("the start is too close to where the logarithms are undefined")
