"""dedup, against brute force."""

import bz2
import gzip
import json
import lzma
import os
import random
import resource
import shutil
import subprocess
import unittest
from pathlib import Path

from corpora import deduplicated, lines_of, marked_ranges, random_documents
from genomes import needs
from harness import SANITIZED, ProgramTest, random_bytes


def zstd(data, *flags):
    return subprocess.run(["zstd", *flags], input=data, capture_output=True, check=True).stdout


def expected_lines(documents, *rule, **more):
    kept = list(deduplicated(documents, *rule, **more))
    lines = lines_of(kept).splitlines(keepends=True)
    return b"".join(line for line, new, old in zip(lines, kept, documents) if new or not old)


class Dedup(ProgramTest):
    def test_each_rule_agrees_with_brute_force(self):
        rng = random.Random(1)
        for length in 100, 1, 5, 24:
            documents = random_documents(rng, 130, length)
            documents, references = documents[30:], documents[:30]
            Path("c.jsonl").write_bytes(lines_of(documents))
            Path("r1.jsonl").write_bytes(lines_of(references[:15]))
            Path("r2.jsonl").write_bytes(lines_of(references[15:]))
            for flags, rule in [
                ("", {}),
                ("--keep none --memory 16M", {"keep": "none"}),
                ("--against r1.jsonl --against r2.jsonl --threads 3", {"against": references}),
            ]:
                lengths = [] if length == 100 else ["--min-length", length]
                self.succeeds("dedup", *flags.split(), "c.jsonl", "-o", "o", *lengths)
                right = expected_lines(documents, length, **rule)
                self.assertTrue(Path("o/c.jsonl").read_bytes() == right, (length, flags))

    @needs("zstd")
    def test_a_folder_keeps_its_names_order_and_compression(self):
        documents = random_documents(random.Random(2), 100, 20)
        codecs = {
            "a.jsonl.gz": (gzip.compress, gzip.decompress),
            "b/c.json.bz2": (bz2.compress, bz2.decompress),
            "b/d.ndjson.xz": (lzma.compress, lzma.decompress),
            "e.jsonl": (bytes, bytes),
            "f.jsonl.zst": (zstd, lambda data: zstd(data, "-d")),
        }
        os.makedirs("in/b")
        for i, (name, (compress, _)) in enumerate(codecs.items()):
            Path("in", name).write_bytes(compress(lines_of(documents[20 * i :][:20], 20 * i)))
        for name in "empty.jsonl", "README.md", ".hidden.jsonl":
            Path("in", name).touch()
        outputs = []
        # The second run must not read the first one's output.
        for flags in "--threads 1", "--threads 4 --memory 16M":
            result = self.call("dedup", "in", "-o", "in/o", "--min-length", 20, *flags.split())
            self.assertIn(b"in/README.md: not named as JSON Lines", result.stderr)
            files = [path for path in Path("in/o").rglob("*") if path.is_file()]
            outputs.append({str(path.relative_to("in/o")): path.read_bytes() for path in files})
        self.assertTrue(outputs[0] == outputs[1])
        self.assertEqual(outputs[0].pop("empty.jsonl"), b"")
        self.assertEqual(set(outputs[0]), set(codecs))
        found = b"".join(expand(outputs[0][name]) for name, (_, expand) in codecs.items())
        self.assertTrue(found == expected_lines(documents, 20))

    def test_files_as_people_save_them_read_like_clean_ones(self):
        documents = random_documents(random.Random(3), 30, 10)
        saved = b"\xef\xbb\xbf" + lines_of(documents).replace(b"\n", b"\r\n \r\n\n").rstrip()
        Path("c.jsonl").write_bytes(saved)
        self.succeeds("dedup", "c.jsonl", "-o", "o", "--min-length", 10)
        self.assertEqual(Path("o/c.jsonl").read_bytes(), expected_lines(documents, 10))

    def test_the_rest_of_a_line_keeps_its_spelling(self):
        start = '{ "n":NaN,"id" :123456789012345678901234567890, "b\\u006fdy":\t"\\/\\u00E9'
        Path("c.jsonl").write_text(f'{{"body": "abcdef"}}\n{start}a\\u0062cdef\\n" , "x":1.50}}\n')
        self.succeeds("dedup", "c.jsonl", "-o", "o", "--min-length", 6, "--field", "body")
        self.assertEqual(Path("o/c.jsonl").read_text().split("\n")[1], start + '\\n" , "x":1.50}')

    def test_a_million_copies_of_a_passage_take_little_memory(self):
        copies = 20000 if SANITIZED else 1000000
        passage = random_bytes(52).hex()
        line = f'{{"text": "{passage}"}}\n'
        Path("c.jsonl").write_text(line * copies + f'{{"text": "<{passage * 3}>"}}\n')
        result = self.call("dedup", "c.jsonl", "-o", "o", "--memory", "16M", "--stats", "o/s")
        self.assertEqual(Path("o/c.jsonl").read_text(), line + '{"text": "<>"}\n')
        stats = json.loads(Path("o/s").read_text())
        self.assertEqual(stats["documents"], {"before": copies + 1, "after": 2})
        self.assertEqual(stats["bytes"], {"before": 104 * (copies + 3) + 2, "after": 106})
        self.assertEqual(stats["passages"][0], {"count": copies + 3, "text": passage[:100]})
        self.assertIn(f"{copies + 3} x  {passage[:100]}\n", result.stderr.decode())
        if not SANITIZED:
            self.assertLess(stats["peak_memory"]["host_bytes"], 64 << 20)

    @unittest.skipIf(SANITIZED, "the sanitizer has its own allocator")
    def test_text_of_low_entropy_takes_no_more_memory(self):
        words = ["a", "ab"]
        while len(words[-1]) < 300000:
            words.append(words[-1] + words[-2])
        Path("c.jsonl").write_bytes(lines_of(words[-1:]))
        self.succeeds(*"dedup c.jsonl -o o --min-length 5000 --stats s --threads 2".split())
        self.assertLess(json.loads(Path("s").read_text())["peak_memory"]["host_bytes"], 60e6)

    def test_more_files_than_descriptors(self):
        os.mkdir("in")
        for i in range(300):
            Path(f"in/{i:03}.jsonl").write_bytes(lines_of(["same"]))

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        self.succeeds("dedup", "in", "-o", "o", "--min-length", 4, preexec_fn=limit)
        sizes = [path.stat().st_size for path in sorted(Path("o").iterdir())]
        self.assertEqual(sizes, [len(lines_of(["same"]))] + [0] * 299)

    def test_raw_ranges(self):
        documents = random_documents(random.Random(4), 150, 12)
        text = "".join(documents[20:]).encode() + random_bytes(300) * 2 + bytes(40000)
        other = "".join(documents[:20]).encode()
        Path("text").write_bytes(text)
        Path("other").write_bytes(other)
        for flags, rule in [
            ("--memory 16M", {}),
            ("--keep none", {"keep": "none"}),
            ("--against other", {"against": [other]}),
        ]:
            found = self.succeeds(*f"dedup --raw text --ranges - --min-length 12 {flags}".split())
            ranges = next(marked_ranges([text], 12, **rule))
            self.assertEqual(found.decode(), "out\n" + "".join(f"{a} {b}\n" for a, b in ranges))
        line = "dedup --raw - --ranges - --min-length 3 --keep none".split()
        self.assertEqual(self.succeeds(*line, stdin=b"abcdefXabcYdef"), b"out\n0 6\n7 10\n11 14\n")
        self.assertEqual(self.succeeds(*line, stdin=b""), b"out\n")

    def test_a_bad_line_is_named(self):
        good = b'{"text": "' + b"x" * 200 + b'"}\n'
        Path("a.jsonl").write_bytes(good)
        for bad, cause in [
            (b'{"id": 1}', "it has no field 'text'"),
            (b'{"text": null}', "its field 'text' is not a string"),
            (b'{"text": "a', "it is not one whole JSON object"),
            (b'{"text": "a", "id": tru}', "it is not valid JSON"),
            (b'{"text": "a", "id": [1,]}', "it is not valid JSON"),
            (b'{"text": "a",}', "it is not valid JSON"),
            (b'{"text": "a"} {"text": "b"}', "more follows"),
            (b'["text"]', "it is not a JSON object"),
            (b'{"text": "\xe9"}', "it is not UTF-8"),
            (b'{"text": "\\ud800"}', "a string has a bad escape"),
            (b'{"text": "\\udc00"}', "a string has a bad escape"),
            (b'{"text": "", "a": ' + b"[" * 9999 + b"]" * 9999 + b"}", "it is nested"),
        ]:
            Path("b.gz").write_bytes(gzip.compress(good * 5000 + b"\n" + bad + b"\n{\n", 1))
            for command in "dedup", "ngram-index":
                line = f"{command} a.jsonl b.gz -o o/deep --memory 16M"
                self.fails(f"b.gz: line 5002: {cause}", *line.split())

    def test_what_would_lose_data_or_mislead_is_refused(self):
        os.mkdir("in")
        Path("c.jsonl").write_bytes(lines_of(["a", "a"]))
        shutil.copy("c.jsonl", "in")
        Path("wide.jsonl").write_text('{"text": "a"}\n', encoding="utf-16")
        for message, line, status in [
            ("c.jsonl: it is an input", "c.jsonl -o .", 1),
            ("c.jsonl: it is an input", "in -o in/../in", 1),
            ("c.jsonl: it is an input", "c.jsonl -o in --against in/c.jsonl", 1),
            ("c.jsonl: it is an input", "--raw c.jsonl --ranges c.jsonl", 1),
            ("both outputs would be named c.jsonl", "c.jsonl in -o o", 1),
            ("UTF-16", "wide.jsonl -o o", 1),
            ("give a file", "- -o o", 1),
            ("cannot make the folder", "in -o c.jsonl", 1),
            ("at least 16M", "c.jsonl -o o --memory 15M", 1),
            ("--keep does not go with --against", "in -o o --keep first --against c.jsonl", 2),
            ("'in' would be corpus", "wide.jsonl --against c.jsonl in -o o", 2),
            ("--min-length: must be from 1", "in -o o --min-length 0", 2),
            ("--stats needs a file of its own", "c.jsonl -o o --stats c.jsonl", 2),
            ("--stats needs a file of its own", "in -o o --stats in/c.jsonl", 2),
            ("--raw and --ranges go together", "--raw c.jsonl", 2),
        ]:
            self.fails(message, "dedup", *line.split(), status=status)
        self.assertEqual(Path("in/c.jsonl").read_bytes(), lines_of(["a", "a"]))


if __name__ == "__main__":
    unittest.main()
