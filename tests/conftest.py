"""Settings that every test shares."""

import os
import signal

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mpmath
import pytest
from flint import ctx
from hypothesis import HealthCheck, settings

from verify.runner.drawing import without_local_constants

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def precision_is_left_alone():
    before = mpmath.mp.prec, ctx.prec
    yield
    assert (mpmath.mp.prec, ctx.prec) == before


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell has its background jobs ignore the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True, scope="session")
def examples_do_not_depend_on_what_is_imported():
    with without_local_constants():
        yield
