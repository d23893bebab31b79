from generator.checking.baseline import not_among
from generator.findings import Finding, Location

OLD = Finding(Location("a", 5, source="x"), "unknown-op", "error", "no `z`", op="f")


def test_of_two_alike_the_one_on_a_changed_line_is_new():
    added = OLD._replace(location=Location("a", 1, source="y"))
    moved = OLD._replace(location=Location("a", 9, source="  x"))
    assert not_among([OLD], [added, moved]) == [added]


def test_a_hint_may_change():
    assert not_among([OLD], [OLD._replace(message="no `z`; did you mean `y`?")]) == []


def test_the_spelling_of_quoted_cpp_may_change():
    old = OLD._replace(message="takes `const DenseTensor& x`")
    assert (
        not_among([old], [OLD._replace(message="takes `const phi::DenseTensor &x`")])
        == []
    )


def test_a_warning_that_became_an_error_is_new():
    assert not_among([OLD._replace(severity="warning")], [OLD]) == [OLD]
