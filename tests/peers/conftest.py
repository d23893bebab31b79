import warnings

import pytest


def _peer(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip(name, reason=f"needs {name}, from the peers extra")


@pytest.fixture(scope="session")
def paddle():
    return _peer("paddle")


@pytest.fixture(scope="session")
def torch():
    return _peer("torch")
