import pytest

from phi_sim.testing.suite import Suite


class Pads(Suite):
    prepare = None

    def names(self):
        return ["abs", "pad", "pad3d"]


@pytest.mark.parametrize(
    ("name", "ending"),
    [("padd", "; did you mean 'pad3d' or 'pad'?"), ("conv", "there is no op 'conv'")],
)
def test_an_unknown_op_is_answered_with_the_nearest_names(name, ending):
    with pytest.raises(LookupError) as raised:
        Pads().select([name])
    assert str(raised.value).endswith(ending)
