"""Rare labels that are a slip of the keyboard away from a common one."""

import re
from collections.abc import Mapping
from itertools import zip_longest

from phonia import Table

RARE_UNDER = 5
"""Subjects."""
TIMES_COMMONER = 3
_SHORTEST_WORD = 5  # in `type A` or `grade II`, one letter is the whole meaning
_OPPOSITES = re.compile(r"a(\w+) \1|(\w+) a\2|a[bd](duct\w+) a[bd]\3")  # atypical; abductor and adductor


def misspelt(subjects: Mapping[str, int]) -> dict[str, str]:
    """From each label's number of subjects, the label that each misspelt one seems to be meant for."""
    words = {label: re.split(r"[\s_-]+", Table.fold(label)) for label in subjects}
    common = sorted((x for x in subjects if subjects[x] >= TIMES_COMMONER), key=subjects.__getitem__)
    return {
        label: meant  # the last, and so the commonest, is kept
        for label, count in subjects.items()
        if count < RARE_UNDER
        for meant in common
        if subjects[meant] >= TIMES_COMMONER * count and _are_near(words[label], words[meant])
    }


def _are_near(words: list[str], others: list[str]) -> bool:
    if len(words) != len(others):
        return False
    differing = [(word, other) for word, other in zip(words, others, strict=True) if word != other]
    return len(differing) <= 1 and all(_is_slip(*pair) for pair in differing)


def _is_slip(word: str, meant: str) -> bool:
    """Whether one letter is added, lost or changed, or two are swapped."""
    if len(meant) < _SHORTEST_WORD or not (word + meant).isalpha() or _OPPOSITES.fullmatch(f"{word} {meant}"):
        return False
    same = [a == b for a, b in zip_longest(word, meant)].index(False)
    a, b = word[same:], meant[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
