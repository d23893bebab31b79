"""Finding the word that was probably meant."""

from __future__ import annotations

from collections.abc import Iterable

_LONGEST_WORD = 100


def nearest(word: str, known: Iterable[str], likeness: float = 0.66) -> str | None:
    """The known word most like `word`, if any is near."""
    import difflib  # only a spec with mistakes pays for it

    if len(word) > _LONGEST_WORD:
        return None
    by_case = {name.lower(): name for name in known if name != word}
    found = difflib.get_close_matches(word.lower(), by_case, n=1, cutoff=likeness)
    return by_case[found[0]] if found else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause for the end of a message, or nothing."""
    guess = nearest(word, known)
    return f"; did you mean `{guess}`?" if guess else ""


def is_one_slip(typed: str, meant: str) -> bool:
    """Whether they differ by case, or by one letter added, lost, changed or swapped."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    typed, meant = typed.lower(), meant.lower()
    while typed and meant and typed[0] == meant[0]:
        typed, meant = typed[1:], meant[1:]
    while typed and meant and typed[-1] == meant[-1]:
        typed, meant = typed[:-1], meant[:-1]
    longest = max(len(typed), len(meant))
    return longest <= 1 or (longest == 2 and typed == meant[::-1])
