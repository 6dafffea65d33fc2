"""nucmer, against the letters that its files describe, and beside MUMmer 3.23."""

import gzip
import itertools
import os
import random
import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from genomes import mutated, needs, peer, random_bases, reverse_complement, write_fasta
from harness import HAS_GPU, ProgramTest

DEVICE = ["--device", "cuda" if HAS_GPU else "cpu"]
FILES = ["ref", "query"]


def delta_records(path):
    """Yields the two names, the seven numbers and the gap numbers of each alignment."""
    lines = iter(Path(path).read_text().splitlines()[2:])
    for line in lines:
        if line[0] == ">":
            names = line[1:].split(" ")[:2]
        else:
            yield *names, list(map(int, line.split(" "))), list(map(int, iter(lines.__next__, "0")))


def ranges_in(path):
    return [
        (reference, query, *numbers[:4]) for reference, query, numbers, _ in delta_records(path)
    ]


def columns_of(reference, query, numbers, gaps):
    first, last = numbers[2:4]
    own = query[first - 1 : last] if first <= last else reverse_complement(query[last - 1 : first])
    letters = iter(reference[numbers[0] - 1 : numbers[1]].upper()), iter(own.upper())
    columns = []
    for gap in gaps:
        columns += itertools.islice(zip(*letters), abs(gap) - 1)
        columns.append((next(letters[0]), "-") if gap > 0 else ("-", next(letters[1])))
    rest = ["".join(each) for each in letters]
    assert len(rest[0]) == len(rest[1])
    return columns + list(zip(*rest))


def cigar_of(columns, operations):
    steps = ("I" if r == "-" else "D" if q == "-" else operations[r == q] for r, q in columns)
    return "".join(f"{len(list(run))}{step}" for step, run in itertools.groupby(steps))


def report_of(delta):
    peer("dnadiff", "-p", "diff", "-d", delta)
    text = Path("diff.report").read_text()
    return [
        float(re.search(pattern, text)[1])
        for pattern in (r"AlignedBases.*?\((.*?)%", r"AvgIdentity +(\S+)", r"TotalSNPs +(\d+)")
    ]


class Nucmer(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rng = random.Random(1)
        self.write(
            "GCAGCGCAACACCCTTATCTGGTTGCCGACGGATGGTGAT", "TTGCAGCGCAACACCTTATCTGGTTGCCGAACGGATGGTGAT"
        )

    def write(self, reference, query):
        self.reference = reference if isinstance(reference, dict) else {"r": reference}
        self.queries = query if isinstance(query, dict) else {"q": query}
        write_fasta("ref", self.reference)
        write_fasta("query", self.queries)

    def write_strains(self):
        """A genome with a repeat, and a draft of a relative with islands and inversions."""
        rng = self.rng
        repeat = random_bases(rng, 500)
        parts = [random_bases(rng, 2500) + mutated(rng, repeat, 0.03) for _ in range(12)]
        parts[3] += "N" * 9 + random_bases(rng, 300).lower()
        draft = {}
        for i in range(0, 12, 2):
            pair = [
                mutated(rng, part, rng.choice([0.005, 0.07]), 0.004) for part in parts[i : i + 2]
            ]
            draft[f"c{i}"] = (
                pair[0] + random_bases(rng, 40 * i) + (reverse_complement, str)[i % 4 // 2](pair[1])
            )
        self.write({"z": "".join(parts[:7]), "a": "".join(parts[7:])}, draft)

    def run_nucmer(self, *flags):
        self.succeeds("nucmer", *flags, *FILES, *DEVICE)
        return ranges_in("out.delta")

    def test_a_small_example(self):
        result = self.call("nucmer", "-l", 10, "-c", 20, *FILES, "--paf", "-", "--eqx", *DEVICE)
        self.assertEqual(
            Path("out.delta").read_text(),
            f"{os.getcwd()}/ref {os.getcwd()}/query\nNUCMER\n"
            ">r q 40 42\n1 40 3 42 2 2 0\n14\n-16\n0\n",
        )
        line = "q 42 2 42 + r 40 0 40 39 41 255 NM:i:2 tp:A:P cg:Z:13=1D15=1I11=\n"
        self.assertEqual(result.stdout.decode(), line.replace(" ", "\t"))
        self.assertEqual(
            result.stderr.decode(),
            "reference: 40 of 40 letters aligned (100.00%)\n"
            "query: 40 of 42 letters aligned (95.24%)\n"
            "1 alignment, mean identity 95.12%\n",
        )
        self.assertEqual(self.run_nucmer(), [])

    def test_the_files_describe_the_letters(self):
        self.write_strains()
        for flags, operations in (["--maxmatch", "--eqx"], "X="), (["--mum"], "MM"):
            self.run_nucmer("--paf", "out.paf", *flags)
            lines = Path("out.paf").read_text().splitlines()
            records = list(delta_records("out.delta"))
            self.assertEqual(len(lines), len(records))
            self.assertTrue(any(numbers[4] != numbers[5] for _, _, numbers, _ in records))
            for line, (name, query, numbers, gaps) in zip(lines, records):
                columns = columns_of(self.reference[name], self.queries[query], numbers, gaps)
                errors = sum(r != q for r, q in columns)
                unknown = columns.count(("N", "N"))
                self.assertEqual(numbers[4:], [errors, errors + unknown, 0])
                low, high = sorted(numbers[2:4])
                known = len(columns) - unknown
                self.assertEqual(
                    line.replace("\t", " "),
                    f"{query} {len(self.queries[query])} {low - 1} {high} "
                    f"{'-+'[low == numbers[2]]} {name} {len(self.reference[name])} "
                    f"{numbers[0] - 1} {numbers[1]} "
                    f"{known - errors} {known} 255 NM:i:{numbers[5]} tp:A:P "
                    f"cg:Z:{cigar_of(columns, operations)}",
                )

    def test_no_resource_changes_a_byte(self):
        self.write_strains()
        # These queries are many batches in the small budget.
        copies = {f"{name}.{i}": text for name, text in self.queries.items() for i in range(8)}
        self.write(self.reference, copies)
        outputs = set()
        for flags in [*DEVICE, "-t", 3], ["--device", "cpu", "--threads", 1, "--memory", "2M"]:
            result = self.call("nucmer", *FILES, "-o", "--paf", "-", "--plot", "out.svg", *flags)
            self.assertEqual(result.returncode, 0, result.stderr)
            files = [Path(f"out.{ending}").read_bytes() for ending in ("delta", "coords", "svg")]
            outputs.add((result.stdout, result.stderr, *files))
        self.assertEqual(len(outputs), 1)

    @needs("nucmer", "dnadiff", "show-coords")
    def test_dnadiff_reports_what_it_does_for_the_real_nucmer(self):
        self.write_strains()
        for mode in "--mumreference", "--maxmatch":
            peer("nucmer", mode, "-p", "real", *FILES)
            ours = self.run_nucmer(mode, "--coords")
            self.assertEqual(
                [row[:2] for row in ours], [row[:2] for row in ranges_in("real.delta")]
            )
            self.assertEqual(
                Path("out.coords").read_bytes(), peer("show-coords", "-r", "out.delta")
            )
            own, real = report_of("out.delta"), report_of("real.delta")
            self.assertGreaterEqual(own[0], real[0] - 0.2)
            self.assertAlmostEqual(own[1], real[1], delta=0.05)
            self.assertAlmostEqual(own[2], real[2], delta=0.02 * real[2])

    def test_one_error_in_a_long_alignment_is_not_shown_as_perfect(self):
        bases = random_bases(self.rng, 40000)
        self.write({"r": bases}, {"q": bases[:20000] + "N" + bases[20001:]})
        self.run_nucmer("--coords")
        self.assertIn("   99.99  |", Path("out.coords").read_text())
        self.fails("is required", "nucmer")

    @needs("nucmer")
    def test_the_flags_act_as_in_the_real_nucmer(self):
        a, b, c, d, e = (random_bases(self.rng, 200) for _ in range(5))
        run = "N" * 400
        self.write(
            {
                "twice": a + run + a,
                "once": b,
                "gap": c[:33] + "N" * 91 + c[33:66],
                "sum": d[:32] + "N" + d[33:65],
                "tail": e + "N" * 400,
                "tandem": c[70:] + "ACGTC" * 100 + d[70:],
            },
            {
                "q1": a + run + reverse_complement(b),
                "q2": b + run + b + run + c[:33] + "N" * 91 + c[33:66] + run + d[:65],
                "q3": e[:100] + e[110:] + "N" * 30,
                "q4": c[70:] + "ACGTC" * 60 + d[70:],
            },
        )
        seen = set()
        for flags in (
            "--mumcand,--mum,-maxmatch,-f,-r,-g 91,--mincluster=64,--noextend,--nooptimize,-l 101"
        ).split(","):
            peer("nucmer", *flags.split(), "-p", "real", *FILES)
            ours = self.run_nucmer(*flags.split())
            self.assertEqual(ours, ranges_in("real.delta"), flags)
            seen.add(tuple(ours))
        self.assertEqual(len(seen), 10)

    @needs("nucmer")
    def test_nooptimize_goes_on_to_the_ends_of_both_records(self):
        reference, queries = {}, {}
        for name, tails in enumerate([(50, 57), (20, 0), (1, 30), (0, 0), (5, 400), (400, 400)]):
            core = random_bases(self.rng, 300 + 250 * name)
            reference[name] = "N" * tails[0] + core + "N" * tails[1]
            queries[name] = (str, reverse_complement)[name % 2](
                "N" * tails[1] + core + "N" * tails[0]
            )
        self.write(reference, queries)
        peer("nucmer", "--nooptimize", "-p", "real", *FILES)
        self.assertEqual(self.run_nucmer("--nooptimize"), ranges_in("real.delta"))

    @needs("nucmer")
    def test_a_short_array_is_placed_at_both_ends_of_a_long_one(self):
        arrays = [("GGAAT", 400, 90), ("TTAGGG", 70, 300), ("AC", 201, 200)]
        self.write(*({own[0]: f"N{own[0] * own[side]}N" for own in arrays} for side in (1, 2)))
        peer("nucmer", "--maxmatch", "-p", "real", *FILES)
        self.assertEqual(self.run_nucmer("--maxmatch"), ranges_in("real.delta"))

    def write_satellites(self):
        """Two families of repeats in one array, of which a relative has lost and inverted parts."""
        rng = self.rng
        units = random_bases(rng, 171), random_bases(rng, 48)
        array = "".join(mutated(rng, unit * (7000 // len(unit)), 0.03, 0.001) for unit in units)
        text = random_bases(rng, 1000) + array + random_bases(rng, 1000)
        relative = text[:2000] + text[2513:8000] + reverse_complement(text[8000:])
        self.write(text, mutated(rng, relative, 0.01))

    @needs("nucmer", "dnadiff")
    def test_satellites_are_aligned_as_fully_as_by_the_real_nucmer(self):
        self.write_satellites()
        peer("nucmer", "--maxmatch", "-p", "real", *FILES)
        self.run_nucmer("--maxmatch")
        own, real = report_of("out.delta"), report_of("real.delta")
        self.assertGreaterEqual(own[0], real[0] - 0.2)

    def test_no_resource_changes_the_alignments_of_satellites(self):
        self.write_satellites()
        copies = {f"q{i}": self.queries["q"][500 * i :] for i in range(12)}
        self.write(self.reference, copies)
        outputs = set()
        for flags in [*DEVICE, "-t", 3], ["--device", "cpu", "--threads", 1, "--memory", "2M"]:
            outputs.add(self.succeeds("nucmer", "--maxmatch", *FILES, "--delta=-", *flags))
        self.assertEqual(len(outputs), 1)

    def test_repeats_within_one_record_need_nosimplify(self):
        repeat = random_bases(self.rng, 300)
        self.write(*[repeat + "N" * 20 + random_bases(self.rng, 500) + "N" * 20 + repeat] * 2)
        whole = ("r", "q", 1, 1140, 1, 1140)
        self.assertEqual(self.run_nucmer("--maxmatch"), [whole])
        copies = [("r", "q", 1, 300, 841, 1140), ("r", "q", 841, 1140, 1, 300)]
        self.assertEqual(self.run_nucmer("--maxmatch", "--nosimplify"), [whole, *copies])
        self.assertEqual(self.run_nucmer("--maxmatch", "--nosimplify", "-L", 301), [whole])

    def test_the_spellings_of_pipelines(self):
        for line in [
            "-maxmatch -l 10 -c 20 ref query -prefix x",
            "--maxm --minm=10 --mincluster=20 --prefix=x --delta ref query",
            "-l10 -c20 -f -r -t 2 -d .2 -D 3 -b 500 --delta x.delta ref query",
            "ref --noextend --extend --nobanded -l=10 -c +20 --delta=x.delta -- query",
        ]:
            self.succeeds("nucmer", *line.split())
            self.assertEqual(ranges_in("x.delta"), [("r", "q", 1, 40, 3, 42)], line)
            os.remove("x.delta")

    def test_refusals(self):
        for flag in "--banded --nodelta --sam-long --save --load --batch --large -G -M".split():
            self.fails(f"{flag} is not supported", "nucmer", flag, *FILES)
        for message, flags in [
            ("could be", "--max"),
            ("--what", "--what"),
            ("exclude", "--mum --maxmatch"),
            ("exclude", "-p x --delta=y"),
            ("needs --paf", "--eqx"),
            ("from 1", "-b 0"),
            ("not a number", "-d nan"),
            ("only SVG", "--plot x.png"),
            ("own", "--stats out.delta"),
            ("an input", "--delta=ref"),
            ("none/x.delta", "-p none/x"),
        ]:
            self.fails(message, "nucmer", *flags.split(), *FILES)
        for text, message in (">a\nAC\n>a x\nAC\n", "name 'a'"), (">a\nA\n>\nA\n", "2 has no name"):
            Path("bad").write_text(text)
            self.fails(f"bad: .*{message}", "nucmer", "bad", "query")
            self.fails(f"bad: .*{message}", "nucmer", "ref", "bad")

    def test_inputs_that_mummer_cannot_open_get_a_warning(self):
        Path("a b").write_bytes(Path("ref").read_bytes())
        Path("q.gz").write_bytes(gzip.compress(Path("query").read_bytes()))
        result = self.call("nucmer", "-l", 10, "-c", 20, "a b", "q.gz")
        self.assertRegex(result.stderr.decode(), r"a b: .*white space\n.*q.gz: show-snps")
        self.assertEqual(ranges_in("out.delta"), [("r", "q", 1, 40, 3, 42)])

    def test_the_plot_colours_by_identity(self):
        text = random_bases(self.rng, 4000)
        self.write({"<a&b>": text}, text[:2000] + "N" * 200 + mutated(self.rng, text[2000:], 0.04))
        self.run_nucmer("--plot", "out.svg")
        picture = ElementTree.parse("out.svg").getroot()
        self.assertIn("<a&b>", list(picture.itertext()))
        drawn = {path.get("stroke") for path in picture.find("{*}g")}
        legend = {a.get("stroke"): b.text for a, b in zip(picture, picture[1:])}
        self.assertEqual({legend[colour] for colour in drawn}, {"95 to 99%", "99% or more"})

    def test_the_link_is_made_only_on_request(self):
        self.succeeds("links", "--nucmer", "links")
        version = subprocess.run(["links/nucmer", "-V"], capture_output=True, text=True, check=True)
        self.assertIn("\nNUCmer (NUCleotide MUMmer) version 3.1\n", version.stderr)
        peer("links/nucmer", "-l", 10, "-c", 20, *FILES)
        self.assertEqual(len(ranges_in("out.delta")), 1)
        self.succeeds("links", "links")
        self.assertFalse(os.path.lexists("links/nucmer"))
        Path("links/nucmer").write_text("a script")
        self.succeeds("links", "links")
        self.fails("nucmer: it is another program", "links", "--nucmer", "links")


if __name__ == "__main__":
    unittest.main()
