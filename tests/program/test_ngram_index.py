"""ngram-index, against brute force. tests/python/test_corpus.py queries its folders."""

import json
import os
import random
import unittest
from itertools import accumulate
from pathlib import Path

from corpora import lines_of, random_documents
from harness import ProgramTest, packed, suffix_array


def table_of(tokens, token_bytes=1):
    width = ((len(tokens) - 1).bit_length() + 7) // 8
    rows = [at for at in suffix_array(tokens) if at % token_bytes == 0]
    return b"".join(at.to_bytes(width, "little") for at in rows)


def offsets_of(records):
    return packed([0, *accumulate(map(len, records))][:-1], "Q")


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


class NgramIndex(ProgramTest):
    def test_shards_hold_whole_documents_and_their_metadata(self):
        documents = random_documents(random.Random(1), 60, 10) + ["long" * 300, ""]
        others = {"a": [1.50, 1e-7, 1e16, 2e3, 1e400, None, {}], "é": '😀\x7f"\n/', "big": 10**30}
        objects = [{"id": i, "text": text, **others} for i, text in enumerate(documents)]
        lines = [json.dumps(own, ensure_ascii=False, separators=",:") for own in objects]
        os.makedirs("in/é")
        Path("in/é/d.jsonl").write_bytes(
            "\r\n\n".join(lines)
            .replace("2000.0", "2E3")
            .replace("1.5,", "1.500000000000000000000,")
            .replace("Infinity", "1e400")
            .encode()
        )
        self.succeeds("ngram-index", "in", "-o", "o", "--shard-size", 1000, "--metadata")
        shards = [[]]
        for i, text in enumerate(documents):
            record = b"\xff" + text.encode()
            if shards[-1] and sum(len(own) for own, _ in shards[-1]) + len(record) > 1000:
                shards.append([])
            described = {"path": "é/d.jsonl", "linenum": 2 * i, "metadata": {"id": i, **others}}
            shards[-1].append((record, json.dumps(described).encode() + b"\n"))
        right = {}
        for number, shard in enumerate(shards):
            records, metadata = zip(*shard)
            right[f"tokenized.{number}"] = b"".join(records)
            right[f"offset.{number}"] = offsets_of(records)
            right[f"table.{number}"] = table_of(b"".join(records))
            right[f"metadata.{number}"] = b"".join(metadata)
            right[f"metaoff.{number}"] = offsets_of(metadata)
        self.assertEqual(files_in("o"), right)

    def test_tables_of_tokens_are_in_the_order_of_bytes(self):
        rng = random.Random(2)
        for size, code in (1, "B"), (2, "H"), (4, "I"):
            top = 256**size - 1
            os.mkdir(code)
            for shard, count in (0, 5), (10, 900):
                tokens = [top, *rng.choices([1, 64, top // 2, top - 1, 3332 & top], k=count)]
                Path(f"{code}/tokenized.{shard}").write_bytes(packed(tokens, code))
                Path(f"{code}/offset.{shard}").write_bytes(bytes(8))
            self.succeeds("ngram-index", "--tokenized", code, "--symbols", f"u{8 * size}")
            files = files_in(code)
            for shard in 0, 10:
                right = table_of(files[f"tokenized.{shard}"], size)
                self.assertEqual(files[f"table.{shard}"], right)
        for symbols in "u8", "u32":
            self.fails(
                "H/tokenized.0: it is not", "ngram-index", "--tokenized", "H", "--symbols", symbols
            )

    def test_no_folder_mixes_two_indexes(self):
        Path("c.jsonl").write_bytes(lines_of(["banana", "bandana"]))
        Path("none.jsonl").write_text("\n")
        for _ in range(2):
            self.succeeds("ngram-index", "c.jsonl", "-o", "o", "--shard-size", 8, "--metadata")
        before = files_in("o")
        self.fails(r"\.1: it is from an earlier", "ngram-index", "c.jsonl", "-o", "o", "--metadata")
        self.fails(
            "metadata.0: it is from an", "ngram-index", "c.jsonl", "-o", "o", "--shard-size", 8
        )
        self.assertEqual(files_in("o"), before)
        Path("o/portable.txt").touch()
        self.fails("portable.txt: .* holds 'table'", "ngram-index", "c.jsonl", "-o", "o")
        self.fails("none.jsonl: there are no documents", "ngram-index", "none.jsonl", "-o", "p")
        self.assertIn(
            b"path holds 'table'", self.call("ngram-index", "c.jsonl", "-o", "stable").stderr
        )


if __name__ == "__main__":
    unittest.main()
