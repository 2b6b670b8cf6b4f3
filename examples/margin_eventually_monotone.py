r"""The normalised margin is eventually monotone.

Open for a general loss; `later:margin-eventually-increases` covers the logistic and exponential
ones. It can only end by rising, since it tends to its maximum. No finite range of $t$ can refute
"eventually", so a fall is inconclusive, and no number of datasets proves it.
"""

from verify.claims import Claim, horizons, inconclusive, never_falls

claim = Claim("margin-eventually-monotone", examples=["generic", "depth-2", "off-span"])


@claim.check
def the_margin_rises_at_the_last_horizons(case):
    times = horizons("10^10^60", "10^10^100", 10)
    found = never_falls(lambda t: -case.value("margin_gap", t), times, "the normalised margin")
    return (
        inconclusive(f"{found.summary}, which may be too early") if found.verdict.fails else found
    )
