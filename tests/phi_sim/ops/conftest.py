import warnings

import pytest

import phi_sim


@pytest.fixture(autouse=True)
def _no_stray_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture(params=[1, 3])
def threads(request):
    before = phi_sim.get_num_threads()
    phi_sim.set_num_threads(request.param)
    yield request.param
    phi_sim.set_num_threads(before)
