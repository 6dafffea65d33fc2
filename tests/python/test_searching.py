"""The package's index, matches and alignment."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

import warpwheel as ww

LAMBDA = Path(__file__).parent.parent / "data/lambda.fa"
GENOME = ww.read_sequences(LAMBDA)[0][1].decode()


def turned(bases):
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def places(pattern):
    return [i for i in range(len(GENOME)) if GENOME.startswith(pattern, i)]


class Searching(unittest.TestCase):
    def test_counts_and_hits_are_those_of_brute_force(self):
        with tempfile.TemporaryDirectory() as folder:
            ww.Index.build(LAMBDA).save(Path(folder) / "l")
            index = ww.Index.load(f"{folder}/l")
        self.assertEqual((index.lengths, index.is_text), ([48502], False))
        patterns = ["GATTAC", GENOME[900:930], "ACGTTGCAACGTTGCA"]
        right = [
            (p, at, strand)
            for p, own in enumerate(patterns)
            for strand in (False, True)
            for at in places(turned(own) if strand else own)
        ]
        hits = index.locate(patterns, device="cpu")
        self.assertEqual(hits[["pattern", "offset", "reverse"]].tolist(), sorted(right))
        counts = np.bincount(hits["pattern"], minlength=3).tolist()
        self.assertEqual(index.count(patterns).tolist(), counts)
        self.assertEqual(index.count("".join(patterns).encode(), [0, 6, 36, 52]).tolist(), counts)
        self.assertEqual(len(index.locate([])), 0)
        self.assertRaisesRegex(ValueError, "offsets", index.count, b"ACGT", [0, 9])

    def test_text_and_errors(self):
        index = ww.Index.build({"é": "banana", "b": b"nan"}, text=True)
        self.assertEqual((index.names, index.count(["an", "AN"]).tolist()), (["é", "b"], [3, 0]))
        self.assertRaisesRegex(ValueError, "not of text", ww.Aligner, index)
        self.assertRaisesRegex(FileNotFoundError, "missing.wwi", ww.Index.load, "missing")
        self.assertRaises(RuntimeError, index.count, ["an"], device="cuda:99")
        self.assertEqual(index.count({"p": bytearray(b"an")}).tolist(), [3])
        self.assertRaisesRegex(TypeError, "in a list", ww.Index.build, ("chr1", "GATTACA"))
        self.assertRaisesRegex(TypeError, "Path", ww.Index.build, str(LAMBDA))

    def test_matches(self):
        query = "N" + GENOME[100:160] + "N" + turned(GENOME[5000:5040])
        matches = ww.maximal_matches(LAMBDA, {"q": query}, strands="both")
        self.assertEqual(matches.tolist(), [(0, 1, 0, 100, 60, False), (0, 62, 0, 5000, 40, True)])

    def test_alignments_are_the_program_s(self):
        index = ww.Index.build(LAMBDA)
        first, second = GENOME[1000:1040] + GENOME[1042:1100], turned(GENOME[1200:1300])
        one, two = ww.align(index, [("a", first, "I" * 98)], [("a", second)])
        self.assertEqual((one.flag, one.position, one.template_length), (99, 1001, 300))
        self.assertEqual((one.tags["AS"], two.cigar, two.is_reverse), (-11, "100M", True))
        aligner = ww.Aligner(index, local=True)
        command = [
            os.environ["WARPWHEEL"],
            "align",
            "--local",
            "--no-hd",
            "-x",
            LAMBDA,
            "-c",
            f"{first},NNN",
        ]
        self.assertEqual(
            aligner.sam([first, "NNN"]),
            subprocess.run(command, capture_output=True, text=True).stdout,
        )
        odd = ww.align(ww.Index.build({"a b\n": GENOME}), {"r": second})[0]
        self.assertEqual((odd.name, odd.reference, odd.position), ("r", "a", 1201))
        self.assertIn("LN:48502", aligner.header)
        self.assertRaisesRegex(ValueError, "read 0.*qualities", aligner.align, [("a", "AC", "I")])
        self.assertRaisesRegex(ValueError, "mates", aligner.align, [first], [])


if __name__ == "__main__":
    unittest.main()
