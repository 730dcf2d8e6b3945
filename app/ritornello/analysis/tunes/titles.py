"""Merges the spellings of a tune's title, and nothing that might be another tune.

Case, accents, punctuation, a leading article and notes such as "(Live)" or "- Take 2" never matter. A
misspelling does, since Blue Monk isn't Blue Moon.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

_NOTE = r"""(?:live(?=\s*(?:$|[])(,/-]|at\b|in\b|from\b|on\b|version|\d))
    |from\s+['"‘“]|feat\.|ft\.|featuring\b
    |[^][()]*?\b(?:remaster(?:ed)?|instrumental|alternate|alt\.|(?:take|tk)\.?\s*\#?\d+|master\stake|version
    |bonus\strack|mono|stereo|piano\ssolo|solo\spiano|reprise)(?!\w))"""
_BRACKETED_NOTE = re.compile(rf"\s*[(\[]{_NOTE}[^][()]*[)\]]", re.IGNORECASE | re.VERBOSE)
_DASHED_NOTE = re.compile(rf"\s[-–—]\s(?!.*\s[-–—]\s(?={_NOTE})){_NOTE}.*", re.IGNORECASE | re.VERBOSE)
_SUBTITLE = re.compile(r"\((?![^)]*\b(?:\d+|part|pt|no|[ivx]+(?=\)))\b)[^()]*\)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(audio)?(track|untitled|unknown|piste|pista|titel)\d*|\d{1,2}|")
_SPELLINGS = (
    (r"[&+]", " and "),
    (r"\b([a-g])[#♯]", r"\1 sharp"),
    (r"♭", " flat"),
    (r"['’‘`´]", ""),
    (r"^\W*(?:the|an?)\s+(?=\W*\w)|,\s*(?:the|an?)$", ""),
    (r"(?<=\w\w)ing\b", "in"),
    (r"\bsaint\b", "st"),
    (r"^a?round(?: about)?\b", "round"),
)


def plain_title(title: str) -> str:
    """Without notes on the recording."""
    title = " ".join(title.split())
    plain = _BRACKETED_NOTE.sub("", title)
    while (shorter := _DASHED_NOTE.sub("", plain)) != plain:
        plain = shorter
    return plain.strip() or title


def tune_in_tag(title: str) -> str:
    """The tune that a title tag names, or "" for a placeholder such as "Track 03"."""
    return "" if _PLACEHOLDER.fullmatch(spelling_key(title)) else plain_title(title)


def spelling_key(name: str) -> str:
    """Equal for spellings of one title, or of one performer's name."""
    text = unicodedata.normalize("NFKD", plain_title(name).replace("´", "'").casefold())
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", text)  # Other scripts' marks make other letters.
    for pattern, spelling in _SPELLINGS:
        text = re.sub(pattern, spelling, text)
    return "".join(letter for letter in text if unicodedata.category(letter)[0] in "LMN") or text.strip()


def merged_titles(titles: Iterable[str]) -> dict[str, str]:
    """For each title, the commonest spelling of its tune.

    "I Got It Bad (And That Ain't Good)" joins "I Got It Bad", unless that comes with other subtitles too.
    """
    counts = Counter(titles)
    keys = {title: spelling_key(title) for title in counts}
    known, subtitled = set(keys.values()), defaultdict(set)
    for title, key in keys.items():
        if (bare := spelling_key(_SUBTITLE.sub("", plain_title(title)).strip())) != key and bare in known:
            subtitled[bare].add(key)
    joins = {long.pop(): bare for bare, long in subtitled.items() if len(long) == 1}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for title, key in keys.items():
        spellings[joins.get(key, key)][plain_title(title)] += counts[title]
    return {title: spellings[joins.get(key, key)].most_common(1)[0][0] for title, key in keys.items()}
