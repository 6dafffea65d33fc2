"""repeated_ranges against brute force, and the program's folders in infini-gram's engine."""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

import warpwheel as ww

sys.path.append(str(Path(__file__).parent.parent / "program"))
from corpora import deduplicated, lines_of, random_documents  # noqa: E402

DOCUMENTS = random_documents(random.Random(1), 120, 10)


def needs_module(name):
    is_wanted = find_spec(name) is not None or os.environ.get("WARPWHEEL_REQUIRE_PEERS")
    return unittest.skipUnless(is_wanted, f"{name} is not installed")


def without(ranges, documents):
    texts = list(documents)
    for document, start, end, byte_start, byte_end in reversed(ranges.tolist()):
        text = documents[document]
        assert text[start:end].encode() == text.encode()[byte_start:byte_end]
        texts[document] = texts[document][:start] + texts[document][end:]
    return texts


class RepeatedRanges(unittest.TestCase):
    def test_lists_agree_with_brute_force(self):
        for rule in {}, {"keep": "none"}, {"against": DOCUMENTS[:9]}, {"against": []}:
            ranges = ww.repeated_ranges(DOCUMENTS, min_length=10, **rule)
            self.assertEqual(without(ranges, DOCUMENTS), list(deduplicated(DOCUMENTS, 10, **rule)))
        self.assertEqual(len(ww.repeated_ranges([])), 0)

    def test_slips_are_refused(self):
        self.assertRaises(TypeError, ww.repeated_ranges, "one text")
        self.assertRaises(TypeError, ww.repeated_ranges, [{"text": "a row"}])
        self.assertRaises(ValueError, ww.repeated_ranges, ["a"], min_length=0)
        self.assertRaises(ValueError, ww.repeated_ranges, ["a"], keep="none", against=["a"])

    @needs_module("pyarrow")
    def test_arrow_arrays_read_like_lists(self):
        import pyarrow as pa

        texts = [text or None for text in DOCUMENTS]
        self.assertRaises(TypeError, ww.repeated_ranges, pa.table({"text": texts}))
        right = ww.repeated_ranges(DOCUMENTS, 10).tolist()
        for column in (
            pa.array(texts),
            pa.array(["before", *DOCUMENTS], pa.large_string())[1:],
            pa.chunked_array([texts[:50], [], texts[50:]], pa.string()),
            pa.array(texts).dictionary_encode(),
        ):
            self.assertEqual(ww.repeated_ranges(column, 10).tolist(), right)


class InfiniGram(unittest.TestCase):
    @needs_module("infini_gram")
    def test_its_engine_counts_and_finds_documents(self):
        from infini_gram.engine import InfiniGramEngine

        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        corpus = Path(folder.name, "c.jsonl")
        corpus.write_bytes(lines_of([*DOCUMENTS, "the only one"]))
        index = f"{folder.name}/index"
        flags = ["-o", index, "--metadata", "--shard-size", "4K"]
        subprocess.run([os.environ["WARPWHEEL"], "ngram-index", corpus, *flags], check=True)
        engine = InfiniGramEngine(index, eos_token_id=0, vocab_size=255, token_dtype="u8")
        self.assertGreater(engine.engine.get_num_shards(), 1)
        texts = [text.encode() for text in DOCUMENTS]
        for query in [text[2 : 3 + i % 9] for i, text in enumerate(texts) if len(text) > 2]:
            count = sum(text.startswith(query, at) for text in texts for at in range(len(text)))
            self.assertEqual(engine.count(list(query))["count"], count)
        segments = engine.find(list(b"only one"))["segment_by_shard"]
        [(shard, row)] = [(i, begin) for i, (begin, end) in enumerate(segments) if begin < end]
        found = engine.get_doc_by_rank(shard, row)
        self.assertEqual(bytes(found["token_ids"]), b"the only one")
        self.assertEqual(json.loads(found["metadata"])["linenum"], len(DOCUMENTS))


if __name__ == "__main__":
    unittest.main()
