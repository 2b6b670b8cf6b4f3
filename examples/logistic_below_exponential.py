r"""The logistic loss lies below the exponential loss.

For every $u$, $\log(1 + e^{-u}) < e^{-u}$. The proof is in `LogisticBound.v`, beside this file.
"""

from flint import arb

from verify.claims import Claim, all_of, at_most

claim = Claim("logistic-below-exponential")
claim.formal("LogisticBound.logistic_is_smaller")
claim.formal_control("LogisticBound.never_equal", "The two losses meet somewhere.")


@claim.check
def it_holds_at_whole_margins():
    tails = [arb(-u).exp() for u in range(-10, 11)]
    return all_of(*(at_most(z.log1p(), z, "the logistic loss is smaller") for z in tails))
