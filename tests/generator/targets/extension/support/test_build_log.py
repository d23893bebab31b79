import pytest

from tests.support.extensions import needs_paddle

pytestmark = needs_paddle

# What follows a failed compilation, since Paddle links anyway.
AFTERMATH = """
/usr/bin/ld: cannot find /builds/a.o: No such file or directory
g++: error: /builds/a.o: No such file or directory
collect2: error: ld returned 1 exit status
error: command '/usr/bin/g++' failed with exit code 1
"""


@pytest.fixture
def summary(tmp_path):
    from generator.targets.extension.support.build_log import summarize

    def summary(log, spec=""):
        (tmp_path / "log").write_text(log)
        (tmp_path / "ops.yaml").write_text(spec, encoding="utf-8")
        text = summarize(tmp_path / "log", [str(tmp_path / "ops.yaml")])
        return text.replace(f"{tmp_path}/", "").splitlines()

    return summary


@pytest.mark.parametrize(
    "error",
    [
        "/my ops/a.cc:1:10: fatal error: a.h: No such file or directory",
        'a.cu(1): error: identifier "a" is undefined',
        "a.cu(1): error #20012-D: __host__ annotation is ignored",
        "nvcc fatal   : Unknown option '--fast'",
        "ptxas error   : Entry function 'f' uses too much shared data",
        "g++: error: unrecognized command-line option '--fast'",
        "/usr/bin/ld: cannot find -lhelper: No such file or directory",
        "a.cc:(.text+0x0): multiple definition of `f()'; b.o: first defined here",
    ],
)
def test_the_cause_is_shown_without_its_consequences(summary, error):
    assert summary(f"g++ -c a.cc -Werror\n{error}\n    1 | a: error: b{AFTERMATH}") == [
        error
    ]


def test_an_undefined_symbol_is_shown_as_in_the_source(summary):
    log = "RuntimeError: (error code is a.so: undefined symbol: _ZN1a1fEi)\n"
    assert summary(log) == ["undefined symbol: a::f(int)"]


@pytest.mark.parametrize(("count", "rest"), [(20, []), (23, ["... and 3 more"])])
def test_every_error_is_shown_or_counted(summary, count, rest):
    errors = [f"a.cc:{line}:1: error: wrong" for line in range(count)]
    assert summary("\n".join(errors * 2) + AFTERMATH) == errors[:20] + rest


@pytest.mark.parametrize(
    ("spec", "place"),
    [
        ("\ufeff- op : a\r\n  kernel :\r\n    func : k\r\n", "ops.yaml:3"),
        ("- {op: ab, kernel: {func: k}}\n- {op: a, kernel: {func: k}}", "ops.yaml:2"),
        ("# - op : a, func : k\n- kernel : {func : k}\n  op : 'a_'", "ops.yaml:2"),
        ("- backward_op : a\n  kernel :\n    func : j {dense},\n      k", "ops.yaml:4"),
        ("- op : b\n  kernel : {func : k}", "the YAML"),
    ],
)
def test_a_mismatch_is_at_the_line_that_names_the_function(summary, spec, place):
    assert summary("mismatch\ta\tk\twrong\n", spec) == [f"{place}: error: a: wrong"]
