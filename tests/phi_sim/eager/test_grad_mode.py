import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from phi_sim import enable_grad, is_grad_enabled, no_grad, to_tensor


def records():
    return not (to_tensor(1.0, stop_gradient=False) * 2).stop_gradient


def test_modes_nest_and_end_with_an_error():
    shared = no_grad()
    with pytest.raises(KeyError), shared:
        with shared, enable_grad():
            assert records()
        assert not records()
        raise KeyError
    assert records()


@pytest.mark.parametrize("decorator", [no_grad, no_grad()])
def test_as_a_decorator(decorator):
    decorated = decorator(records)
    assert (decorated(), decorated.__name__, records()) == (False, "records", True)


def test_a_generator_keeps_its_mode_from_its_consumer():
    @no_grad()
    def modes():
        yield is_grad_enabled()
        yield is_grad_enabled()

    assert [(inner, is_grad_enabled()) for inner in modes()] == [(False, True)] * 2


def test_a_coroutine_keeps_its_mode():
    @no_grad()
    async def mode():
        await asyncio.sleep(0)
        return is_grad_enabled()

    assert asyncio.run(mode()) is False


def test_other_threads_still_record():
    with ThreadPoolExecutor(1) as pool, no_grad():
        assert pool.submit(records).result()
