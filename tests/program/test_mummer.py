"""mummer, beside MUMmer 3.23 and under its scripts."""

import gzip
import itertools
import os
import random
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from genomes import awkward_sequence, mutated, needs, peer, random_bases, reverse_complement
from harness import HAS_GPU, PROGRAM, SANITIZED, ProgramTest

DEVICE = ["--device", "cuda" if HAS_GPU else "cpu"]
EXAMPLE = b"""> q  Len = 12
  chr1         3         2         5
  p            1         2         6
> q Reverse  Len = 12
  chr1         2        12         6
  p            1        11         6
"""
EXAMPLE_FLAGS = ["-maxmatch", "-b", "-c", "-L", "-l", 4]


def write_related(rng, path, source):
    text = ""
    for number in range(rng.choice([1, 1, 2, 5])):
        pieces = [source[rng.randrange(len(source)) :][:150] for _ in range(rng.randint(0, 4))]
        pieces = [rng.choice([piece, reverse_complement(piece)]) for piece in pieces]
        sequence = mutated(rng, "".join(pieces), 0.03) + "A" * (number == 0)
        name = rng.choice(["", " x", f"r{number}", f"long_name_{number} comment"])
        text += f">{name}\n" + "".join(sequence[i : i + 70] + "\n" for i in range(0, 601, 70))
    Path(path).write_bytes(text.replace("\n", rng.choice(["\n", "\r\n"])).encode())


class Mummer(ProgramTest):
    def setUp(self):
        super().setUp()
        Path("ref").write_text(">chr1\nGATTACAGG\n>p\nTTACAT\n")
        Path("query").write_text(">q one\nCTTACATGTAAT\n")

    def write_genomes(self, length):
        rng = random.Random(1)
        genome = random_bases(rng, length)
        half = length // 2
        Path("ref").write_text(f">one\n{genome[:half]}\n>two\n{genome[half:]}{genome[:900]}\n")
        turned = genome[:half] + reverse_complement(genome[half:])
        Path("query").write_text(f">q\n{mutated(rng, turned, 0.02)}\n")

    @needs("mummer")
    def test_every_mix_of_flags_gives_the_peers_bytes(self):
        strands = [[], ["-b"], ["-r"], ["-b", "-c"], ["-r", "-c"]]
        switches = [[[], [flag]] for flag in ["-n", "-s", "-F", "-L"]]
        mixes = list(
            itertools.product([["-mum"], ["-mumreference"], ["-maxmatch"]], strands, *switches)
        )
        for seed, mix in list(enumerate(mixes))[:: 7 if HAS_GPU or SANITIZED else 1]:
            rng = random.Random(seed)
            protein = "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY*", k=500))
            source = protein if seed % 5 == 0 else awkward_sequence(rng, 500)
            for path in ["ref", "query", "more"]:
                write_related(rng, path, source)
            arguments = [*sum(mix, []), "-l", rng.choice([2, 5, 9, 20]), "ref", "query", "more"]
            with self.subTest(seed):
                ours = self.succeeds("mummer", *arguments, *DEVICE)
                self.assertTrue(ours == peer("mummer", *arguments), arguments)

    @needs("mummer")
    def test_wide_numbers_and_odd_letters(self):
        Path("ref").write_bytes(b">r\n" + b"N" * 10_000_000 + b"\nGATT@CA\n;+\vx\xe9>s\n+AC\n")
        Path("query").write_bytes(b">q\nGATT@CA;+ x\xe9>t u\n+ac")
        arguments = ["-n", "-l", 3, "ref", "query"]
        self.assertEqual(self.succeeds("mummer", *arguments), peer("mummer", *arguments))
        Path("ref").write_bytes(b">r\nGATT@CA\n;+\vx\xe9>s\n+AC\n")
        self.assertEqual(self.succeeds("mummer", *arguments[1:]), peer("mummer", *arguments[1:]))

    @needs("mummer", "nucmer", "perl")
    def test_nucmer_gives_the_same_delta_file(self):
        self.write_genomes(30000)
        os.symlink(PROGRAM, "mummer")
        script = Path(shutil.which("nucmer")).read_text()
        self.assertIn("$BIN_DIR/mummer", script)
        Path("nucmer").write_text(script.replace("$BIN_DIR/mummer", os.path.abspath("mummer")))
        for mode in ["--mum", "--mumreference", "--maxmatch"]:
            peer("nucmer", mode, "-p", "real", "ref", "query")
            peer("perl", "nucmer", mode, "-p", "ours", "ref", "query")
            self.assertIn(">two q", Path("real.delta").read_text())
            self.assertEqual(Path("ours.delta").read_text(), Path("real.delta").read_text())

    def test_no_budget_or_thread_count_changes_a_byte(self):
        self.write_genomes(100000)
        rng = random.Random(2)
        genome = Path("query").read_text()[3:-1]
        reads = [genome[rng.randrange(99900) :][:100] for _ in range(5000)]
        fastq = "".join(f"@r{i}\n{read}\n+\n{'I' * 100}\n" for i, read in enumerate(reads))
        Path("reads").write_text(fastq)
        for mode in ["-mum", "-mumreference", "-maxmatch"]:
            arguments = ["mummer", mode, "-b", "ref", "reads", "query", "reads", "--plot", "plot"]
            right = self.succeeds(*arguments, "-C", "-threads", 1)
            plot = Path("plot").read_bytes()
            self.assertEqual(right.count(b">"), 20002)
            self.assertTrue(self.succeeds(*arguments, "--memory", "2M", *DEVICE) == right)
            self.assertTrue(Path("plot").read_bytes() == plot)

    def test_inputs_come_in_many_forms(self):
        for data in [
            b"\xef\xbb\xbf\n>q one\r\nCTTACA\r\n\r\ntg taat",
            gzip.compress(b"@q one\nCTTACATGTAAT\n+\n>>>>>>>>>>>>\n"),
        ]:
            self.assertEqual(
                self.succeeds("mummer", *EXAMPLE_FLAGS, "ref", "-", stdin=data), EXAMPLE
            )

    def test_flags_of_mummer_4_and_mummergpu(self):
        others = "-M -C -k 3 -skip 2 -kmer 5 -suflink 0 -child 1 -max-chunk 9 -qthreads 2 -l 9 --b"
        arguments = [*others.split(), "-save", "x", "ref", "query", *EXAMPLE_FLAGS]
        self.assertEqual(self.succeeds("mummer", *arguments, "-stats", "times"), EXAMPLE)
        times = Path("times").read_text().splitlines()
        self.assertRegex(times[0], r"^Total,\d+\.\d{6}$")
        self.assertEqual(
            times[8:], ["Minimum substring length, 4", "Average query length, 12.000000"]
        )
        for arguments in [[], ["-h"], ["-help"]]:
            self.assertIn(b"maxmatch", self.succeeds("mummer", *arguments))
        self.assertIn(b"warpwheel", self.succeeds("mummer", "-version"))

    def test_refusals_name_their_cause(self):
        for cause, flags in [
            ("exclude", "-mum -maxmatch"),
            ("exclude", "-b -r"),
            ("-c needs", "-c"),
            ("-l", "-l 0"),
            ("-l", "-l x"),
            ("-l20", "-l20"),
            ("-bc", "-bc"),
            ("-maxm", "-maxm"),
            ("suffix tree", "-d tree"),
            ("it is an input", "-o ref"),
        ]:
            self.fails(cause, "mummer", *flags.split(), "ref", "query")
        self.fails("QUERY", "mummer", "ref")
        self.fails("missing", "mummer", "ref", "query", "missing")
        for data in [
            b"",
            b"ACGT\n",
            b">a\n \n",
            b">a\rACGT\r>b\rAC\r",
            gzip.compress(b">a\nAC")[:-3],
        ]:
            Path("bad").write_bytes(data)
            self.fails("bad", "mummer", "bad", "query")
            self.fails("bad", "mummer", "ref", "query", "bad", "-o", "out", "--plot", "plot")
        with open("/dev/full", "wb") as full:
            self.fails("cannot write", "mummer", "ref", "query", stdout=full)

    def test_paf(self):
        lines = (
            self.succeeds("mummer", *EXAMPLE_FLAGS, "--paf", "ref", "query").decode().splitlines()
        )
        self.assertEqual(len(lines), 4)
        self.assertEqual(
            lines[0].split("\t"), "q 12 1 6 + chr1 9 2 7 5 5 255 NM:i:0 cg:Z:5M".split()
        )
        self.assertEqual(lines[2].split("\t")[:9], "q 12 6 12 - chr1 9 1 7".split())

    def test_the_plot_leaves_nothing_out(self):
        rng = random.Random(3)
        genome = random_bases(rng, 40000) + random_bases(rng, 171) * 300
        Path("ref").write_text(f">g\n{genome}\n")
        reads = "".join(f">r\n{genome[rng.randrange(39950) :][:50]}\n" for _ in range(20000))
        Path("reads").write_text(reads)
        for query in "ref", "reads":
            self.succeeds("mummer", "-maxmatch", "ref", query, "--plot", "plot.svg", "-o", "out")
            paths = ElementTree.parse("plot.svg").getroot().findall("{*}g/{*}path")
            starts = [int(stroke.split()[0]) for stroke in paths[-1].get("d").split("M")[1:]]
            scale = int(paths[-1].get("stroke-width")) if "butt" in paths[-1].attrib.values() else 1
            self.assertGreater(scale * sum(start < 350 for start in starts), 300)
            self.assertLess(Path("plot.svg").stat().st_size, 300000)

    def test_the_plot_names_its_axes_and_colours_the_strands(self):
        self.write_genomes(50000)
        Path("a<b>&.fa").write_bytes(
            Path("ref").read_bytes().replace(b"one", b"<o&\x01\xff\xc3\xa9")
        )
        os.symlink(PROGRAM, "mummer")
        command = ["./mummer", "-mum", "-b", "a<b>&.fa", "query", "--plot", "plot.svg", "-o", "out"]
        subprocess.run(command, check=True)
        picture = ElementTree.parse("plot.svg").getroot()
        texts = {element.text for element in picture.iter()}
        self.assertLessEqual({"<o&??é", "two", "q", "reference: a<b>&.fa (2 records)"}, texts)
        slopes = {}
        for path in picture.iterfind("{*}g/{*}path[@opacity='1']"):
            points = sorted(
                tuple(map(int, p.split("h")[0].split())) for p in path.get("d").split("M")[1:]
            )
            slopes[path.get("stroke")] = points[len(points) // 2][1] < points[len(points) // 4][1]
        self.assertEqual(slopes, {"#0072b2": True, "#d55e00": False})


if __name__ == "__main__":
    unittest.main()
