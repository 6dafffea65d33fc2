"""Corpora for tests, and their deduplication by brute force."""

import json
from collections import Counter

LETTERS = 'ab cd\n"\\/\t\x01\x7féü—😀'


def random_documents(rng, count, length):
    """Random text, parts of earlier documents, periodic text and empty documents."""
    documents = ["".join(rng.choices(LETTERS, k=3 * length))]
    while len(documents) < count:
        parts = []
        for kind in rng.choices(range(4), k=rng.randrange(5)):
            size = rng.randrange(1, 3 * length)
            fresh = "".join(rng.choices(LETTERS, k=size))
            earlier = rng.choice(documents)
            start = rng.randrange(len(earlier) + 1)
            period = fresh[: rng.randrange(1, 4)]
            parts.append([fresh, earlier[start : start + size], earlier, period * size][kind])
        documents.append("".join(parts)[: 12 * length])
    return documents


def lines_of(documents, first=0):
    """Every other line has its letters as escapes."""
    return "".join(
        json.dumps({"id": i, "text": text, "more": {"text": [i]}}, ensure_ascii=i % 2 == 0) + "\n"
        for i, text in enumerate(documents, first)
    ).encode()


def windows_of(text, length):
    return [text[i : i + length] for i in range(len(text) - length + 1)]


def marked_ranges(texts, length, keep="first", against=None):
    """The joined ranges of each text of bytes."""
    known = texts if against is None else against
    counts = Counter(window for text in known for window in windows_of(text, length))
    seen = set()
    for text in texts:
        ranges = []
        for i, window in enumerate(windows_of(text, length)):
            if against is not None:
                is_marked = window in counts
            else:
                is_marked = window in seen if keep == "first" else counts[window] > 1
            seen.add(window)
            if is_marked and ranges and i <= ranges[-1][1]:
                ranges[-1][1] = i + length
            elif is_marked:
                ranges.append([i, i + length])
        yield ranges


def deduplicated(documents, length, keep="first", against=None):
    """Each document without the characters that lie wholly within a range."""
    texts = [text.encode() for text in documents]
    references = None if against is None else [text.encode() for text in against]
    for text, ranges in zip(documents, marked_ranges(texts, length, keep, references)):
        kept, at = "", 0
        for letter in text:
            end = at + len(letter.encode())
            if not any(begin <= at and end <= stop for begin, stop in ranges):
                kept += letter
            at = end
        yield kept
