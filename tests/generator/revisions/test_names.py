import pytest

from generator.revisions import split_folder, split_range


@pytest.mark.parametrize(
    "parts",
    [
        ("a", "..", "b"),
        ("main@{10:30}", "...", ""),
        (":/fix: a", "..", ":/fix: b"),
        ("HEAD^{/a..b}", "", ""),
        ("HEAD:a..b", "", ""),
        ("../folder", "", ""),
    ],
)
def test_a_range(parts):
    assert split_range("".join(parts)) == parts


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("HEAD:a:b", ("HEAD", "a:b")),
        ("main@{10:30}:ops", ("main@{10:30}", "ops")),
        (":/fix: a", (":/fix: a", "")),
    ],
)
def test_a_folder(text, parts):
    assert split_folder(text) == parts
