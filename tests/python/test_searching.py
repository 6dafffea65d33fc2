"""The package's index, matches and alignment."""

import os
import signal
import subprocess
import tempfile
import time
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

    def test_names_and_file_text_are_not_taken_for_bases(self):
        for wrong in ["ref.seq", "/data/hg38", LAMBDA.read_text(), {"a": b"GATTACA\n"}, [LAMBDA]]:
            self.assertRaisesRegex((TypeError, ValueError), "file", ww.Index.build, wrong)
        self.assertEqual(ww.Index.build("GATT.ACA").lengths, [8])
        self.assertEqual(ww.Index.build(LAMBDA, text=True).lengths, [LAMBDA.stat().st_size])

    def test_a_forked_child_does_not_wait_for_a_search_of_its_parent(self):
        index = ww.Index.build(LAMBDA, device="cpu")
        with index._lock.held():
            if (child := os.fork()) == 0:
                signal.alarm(20)
                try:
                    index.count(["ACGT"])
                except RuntimeError:
                    os._exit(0)
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_a_signal_ends_the_wait_for_a_pipe(self):
        self.addCleanup(signal.signal, signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with subprocess.Popen(["sleep", "30"], stdout=subprocess.PIPE) as writer:
            start = time.monotonic()
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            path = f"/dev/fd/{writer.stdout.fileno()}"
            self.assertRaises(KeyboardInterrupt, ww.read_sequences, path)
            self.assertLess(time.monotonic() - start, 15)
            writer.kill()

    def test_a_file_s_qualities_count(self):
        read = GENOME[:20] + turned(GENOME[20]) + GENOME[21:50]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "reads"
            path.write_text(f"@a x\n{read}\n+\n{'#' * 50}\n")
            (found,) = ww.align(ww.Index.build(LAMBDA), path)
        self.assertEqual((found.name, found.qualities, found.tags["AS"]), ("a", "#" * 50, -2))

    def test_matches(self):
        query = "N" + GENOME[100:160] + "N" + turned(GENOME[5000:5040])
        matches = ww.maximal_matches(LAMBDA, {"q": query}, strands="both")
        self.assertEqual(matches.tolist(), [(0, 1, 0, 100, 60, False), (0, 62, 0, 5000, 40, True)])

    def test_genomes(self):
        query = turned(GENOME[1000:1500] + "NN" + GENOME[1500:2000])
        found = ww.GenomeAlignment(1, 0, 1002, 0, 1000, 2000, True, 1002, 2, 0, "500M2I500M")
        self.assertEqual(ww.align_genomes(LAMBDA, {"none": "ACGT", "q": query}), [found])
        for keywords in {"strands": "forward"}, {"min_cluster": 1001}, {"min_alignment": 1003}:
            self.assertEqual(ww.align_genomes(LAMBDA, {"q": query}, **keywords), [])
        with self.assertRaisesRegex(ValueError, "break"):
            ww.align_genomes(LAMBDA, {"q": query}, break_length=0)

    def test_mem_aligns_as_the_program_does(self):
        index = ww.Index.build(LAMBDA)
        split = GENOME[1000:1090] + turned(GENOME[5000:5060])
        with tempfile.TemporaryDirectory() as folder:
            reads, output = Path(folder, "reads.fa"), Path(folder, "out.sam")
            reads.write_text(f">a\n{split}\n")
            command = [os.environ["WARPWHEEL"], "mem", "-YA2", "-L0,9", LAMBDA, reads]
            lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
            mem = ww.Mem(match=2, clip=(0, 9), soft_clips=True)
            self.assertEqual(ww.Aligner(index, mem=mem).sam(reads).splitlines(), lines[2:])
            self.assertIn("0 ALT", ww.align_file(LAMBDA, reads, output=output, mem=mem))
            self.assertEqual(output.read_text().splitlines()[2:], lines[2:])
        self.assertEqual(len(lines), 4)
        starts = range(0, 4000, 100)
        reads = [GENOME[at : at + 70] for at in starts]
        mates = [turned(GENOME[at + 230 : at + 300]) for at in starts]
        self.assertEqual(ww.align(index, reads, mates, mem=ww.Mem())[0].flag, 99)
        self.assertEqual(ww.align(index, reads, mates, mem=ww.Mem(insert_sizes=[900]))[0].flag, 97)
        alt = GENOME[:50] + turned(GENOME[50]) + GENOME[51:100]
        both = ww.Index.build({"main": GENOME, "alt": alt})
        self.assertEqual(ww.align(both, [alt], mem=ww.Mem(alt_contigs=["alt"]))[0].tags["pa"], 0.95)
        self.assertRaisesRegex(ValueError, "bowtie2's", ww.Aligner, index, local=True, mem=ww.Mem())
        self.assertRaisesRegex(ValueError, "-E", ww.Aligner, index, mem=ww.Mem(gap_extend=0))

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

    def test_records_hold_the_fields_of_the_sam(self):
        aligner = ww.Aligner(ww.Index.build(LAMBDA), local=True)
        reads = [(b"\xff", "TTTTT" + GENOME[50:90]), ("", ""), ("c", "N" * 30)]
        mates = [(b"\xff", turned(GENOME[200:260])), ("", GENOME[900:950]), ("c", "ACGT")]
        lines = [
            "\t".join(map(str, record[:11]))
            + "".join(f"\t{k}:{'iZ'[isinstance(v, str)]}:{v}" for k, v in record.tags.items())
            for record in aligner.align(reads, mates)
        ]
        self.assertEqual(lines, aligner.sam(reads, mates).splitlines())

    def test_files_become_a_sorted_and_marked_bam(self):
        with tempfile.TemporaryDirectory() as name:
            reads, output, table = (Path(name) / own for own in ("r.fa", "out.bam", "table"))
            reads.write_text("".join(f">r{at}\n{GENOME[at : at + 50]}\n" for at in (900, 70, 900)))
            for index in LAMBDA, ww.Index.build(LAMBDA):
                summary = ww.align_file(
                    index,
                    reads,
                    output=output,
                    duplicate_metrics=table,
                    sort_memory="4M",
                    read_group={"ID": "a", "LB": "lib"},
                )
                self.assertIn("100.00% overall", summary)
                self.assertIn("\nlib\t3\t0\t0\t0\t1\t", table.read_text())
                region = ww.Index.build(LAMBDA).names[0] + ":1-1000"
                lines = subprocess.check_output(["samtools", "view", output, region]).splitlines()
                found = [line.split(b"\t")[:2] for line in lines]
                self.assertEqual(found, [[b"r70", b"0"], [b"r900", b"0"], [b"r900", b"1024"]])
            with self.assertRaisesRegex(ValueError, "1 files of reads, and 2"):
                ww.align_file(LAMBDA, reads, [reads, reads], output=output)


if __name__ == "__main__":
    unittest.main()
