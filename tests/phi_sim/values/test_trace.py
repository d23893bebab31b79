from tests.support.projects import python

CODE = "import phi_sim\nfor _ in 1, 2: phi_sim.tile([[1, 2, 3]], [2, 2])"


def test_the_trace_is_off_by_default(tmp_path):
    assert python("-c", CODE, cwd=tmp_path, PHI_SIM_LOG="").stderr == ""


def test_each_call_shows_its_signature_shapes_and_kernel(tmp_path):
    lines = python("-c", CODE, cwd=tmp_path, PHI_SIM_LOG="debug").stderr.splitlines()
    assert [line.removeprefix("[phi_sim] ") for line in lines] == 2 * [
        "tile: signature tile(inputs=[X], attrs=[repeat_times]) -> [Out]",
        "  axis 0: size 1, multiplier 2, result 2",
        "  axis 1: size 3, multiplier 2, result 6",
        "tile: TileInferMeta gives Out int64[2, 6]",
        "tile: kernel tile (cpu, any, int64)",
        "  strategy: gather",
    ]
