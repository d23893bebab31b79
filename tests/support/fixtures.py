"""Fixtures for the runtime's tests. A conftest.py imports them."""

import logging

import pytest

import phi_sim
from phi_sim import static


@pytest.fixture
def scratch_tables():
    """Forgets the kernels, infer-meta functions and signatures of one test."""
    phi_sim.kernel_keys()  # installed back ends load once, so not inside
    with phi_sim.temporary_registrations():
        yield


@pytest.fixture
def traced(caplog):
    caplog.set_level(logging.DEBUG, logger="phi_sim")
    return caplog


@pytest.fixture
def program():
    """A program that the test's ops are appended to."""
    made = static.Program()
    with static.program_guard(made):
        yield made
