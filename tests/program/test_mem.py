"""mem beside bwa mem: constructed reads under each flag, and a modelled sample's variant calls."""

import random
import re
import subprocess
import sys
import unittest
from pathlib import Path

from genomes import mutated, needs, peer, random_bases, reverse_complement, write_fasta
from harness import DATA, HAS_GPU, SANITIZED, ProgramTest

DEVICE = ["--device", "cuda" if HAS_GPU else "cpu"]
BENCH = DATA.parent.parent / "bench"
READS = Path("/usr/share/doc/bowtie2/examples/reads")


def changed(bases, *offsets):
    letters = list(bases)
    for at in offsets:
        letters[at] = reverse_complement(letters[at])
    return "".join(letters)


def write_reads(path, reads):
    qualities = "ABCDEFGHI" * 200
    Path(path).write_text(
        "".join(f"@{name} BX:Z:x\n{read}\n+\n{qualities[: len(read)]}\n" for name, read in reads)
    )


def lines_of(sam):
    """Leaves out @PG, bwa's hard clips in MC, and its XS for the tail of a rescued mate."""
    text = re.sub(r"MC:Z:\w+", lambda tag: tag[0].replace("H", "S"), sam.decode())
    text = re.sub(r"(?m)^(rescued.*XS:i:)2\d", r"\g<1>0", text)
    return [line for line in text.splitlines() if not line.startswith("@PG")]


@needs("bwa")
class Constructed(ProgramTest):
    """Each read has one best answer, so the two programs must write the same records."""

    maxDiff = None

    def setUp(self):
        super().setUp()
        self.rng = rng = random.Random(1)
        self.one = one = random_bases(rng, 30000)
        copies = [changed(one[2000:2100], 30), changed(one[3000:3100], 25, 70)]
        copies += [changed(one[4000:4100], *range(40, 50 + 10 * n, 10)) for n in range(3)]
        copies += [changed(one[5000:5400], 30, 360)]
        self.two = "".join(random_bases(rng, 500) + copy for copy in copies) + random_bases(
            rng, 900
        )
        self.alt = changed(one[20000:22000], 550, 1050) + random_bases(rng, 500)
        write_fasta("ref.fa", {"one first of  three": one, "two": self.two, "alt": self.alt})
        peer("bwa", "index", "-p", "ref", "ref.fa")
        Path("ref.alt").write_text("@HD\nalt\t0\tone\nunknown\n")

    def assert_same(self, *arguments):
        ours = self.succeeds("mem", *arguments, *DEVICE)
        with self.subTest(arguments):
            self.assertEqual(lines_of(ours), lines_of(peer("bwa", "mem", *arguments)))

    def write_singles(self):
        one, two, junk = self.one, self.two, random_bases(self.rng, 100)
        reads = {
            "exact/1": one[100:200],
            "to_the_tip": changed(one[300:400], 94, 99),
            "clipped": changed(one[300:400], 95, 99),
            "unknown_bases": one[500:540] + "NN" + one[542:600].lower(),
            "deletion": one[700:760] + one[763:820],
            "insertion": one[900:960] + junk[:4] + one[960:1020],
            "long_deletion": one[6000:6200] + one[6290:6480],
            "long_insertion": one[7000:7090] + junk[:40] + one[7090:7170],
            "split": one[8000:8060] + reverse_complement(two[100:190]),
            "three_parts": one[9000:9040] + one[10000:10070] + one[2000:2055],
            "one_diagonal": one[11000:11070]
            + changed(one[11070:11170], *range(100))
            + one[11170:11230],
            "one_rival": one[2000:2100],
            "farther_rival": one[3000:3100],
            "three_rivals": one[4000:4100],
            "overhang": junk[:20] + two[:80],
            "too_short": one[12000:12025] + junk[:50],
            "foreign": junk,
            "long": mutated(self.rng, one[13000:14000], 0.02),
            "alt_is_equal": one[20100:20200],
            "alt_is_worse": one[20500:20600],
            "alt_is_better": self.alt[1000:1100],
            "alt_alone": self.alt[2200:2300],
        }
        for at in range(20, 23):
            around = [*range(at, 0, -12), *range(at + 20, 150, 12)]
            reads[f"one_seed_{at}"] = changed(one[15000:15150], *around)
        turned = [(f"turned_{name}", reverse_complement(read)) for name, read in reads.items()]
        write_reads("singles.fq", [*reads.items(), *turned])

    def write_pairs(self):
        one, two, rng = self.one, self.two, self.rng
        sizes = [round(rng.gauss(350, 30)) for _ in range(60)]
        pairs = [
            (f"p{i}", one[at : at + 100], reverse_complement(one[at + size - 100 : at + size]))
            for i, (at, size) in enumerate(zip(range(6000, 18000, 200), sizes))
        ]
        unseeded = changed(one[1250:1350], *range(10, 100, 15))
        pairs += [
            ("rescued", one[1000:1100], reverse_complement(unseeded)),
            ("moved", changed(one[2000:2100], 30), reverse_complement(one[2250:2350])),
            ("repeated", one[5000:5100], reverse_complement(one[5280:5380])),
            ("far", one[1000:1100], reverse_complement(one[9000:9100])),
            ("parallel", one[1000:1100], one[1300:1400]),
            ("across", one[1000:1100], two[100:200]),
            ("alone", reverse_complement(one[1000:1100]), random_bases(rng, 100)),
            ("foreign", random_bases(rng, 100), random_bases(rng, 100)),
            ("split", one[1000:1070] + two[100:150], reverse_complement(one[1250:1350])),
            ("split_alone", two[100:150] + one[1000:1070], random_bases(rng, 100)),
            ("alt", self.alt[1000:1100], reverse_complement(self.alt[1250:1350])),
        ]
        write_reads("1.fq", [(f"{name}/1", read) for name, read, _ in pairs])
        write_reads("2.fq", [(f"{name}/2", mate) for name, _, mate in pairs])
        mixed = [(name, read) for name, *mates in pairs for read in mates]
        write_reads("mixed.fq", [("run.1", one[:99]), ("run.2", one[200:299]), *mixed, mixed[-1]])

    def test_single_reads(self):
        self.write_singles()
        Path("header").write_text("@CO\tone\n@CO\\ttwo\n")
        for flags in [
            "",
            "-Y -K 100000000 -v 3 -B 3",
            "-M -T20 -q",
            "-5SP -j",
            "-a",
            "-h 2 -A2",
            "-h 0,2",
            "-O 5,9 -E2,1 -L 0,20",
            "-x intractg",
            r"-CV -R @RG\tID:a\tSM:b -H @CO\tc -H header",
        ]:
            self.assert_same(*flags.split(), "ref", "singles.fq")

    def test_pairs(self):
        self.write_pairs()
        for flags in ["", "-S", "-P", "-5SP", "-U 3", "-U 0 -T 95", "-I 300,20,360,250", "-a -Y"]:
            self.assert_same("ref", "1.fq", "2.fq", *flags.split())
        self.assert_same("-p", "ref", "mixed.fq")

    def test_mates_in_each_orientation_are_rescued(self):
        firsts, seconds = [], []
        for i in range(80):
            at, size = 6000 + 150 * i, round(self.rng.gauss(400 + 100 * (i % 4), 15))
            mates = [self.one[at : at + 100], self.one[at + size - 100 : at + size]]
            if i >= 64:
                mates[i // 4 % 2] = changed(mates[i // 4 % 2], *range(10, 100, 15))
            left, right = mates
            mates = [
                (left, right),
                (left, reverse_complement(right)),
                (reverse_complement(left), right),
                (right, left),
            ][i % 4]
            firsts.append((f"p{i}", mates[0]))
            seconds.append((f"p{i}", mates[1]))
        write_reads("1.fq", firsts)
        write_reads("2.fq", seconds)
        records = lines_of(self.succeeds("mem", "ref", "1.fq", "2.fq", *DEVICE))[3:]
        self.assertEqual([int(line.split("\t")[1]) & 6 for line in records], [2] * 160)


@needs("bwa", "samtools", "bcftools", "delly", READS)
@unittest.skipIf(SANITIZED, "it needs a quick build")
class Sample(ProgramTest):
    def bench(self, script, *arguments):
        command = [sys.executable, "-B", BENCH / script, *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def align_both(self, reference, *reads):
        peer("bwa", "index", "-p", "ref", reference)
        Path("bwa.sam").write_bytes(peer("bwa", "mem", "ref", *reads))
        self.succeeds("mem", "ref", *reads, "-o", "ours.sam", *DEVICE)

    def test_calls_are_as_good_as_from_bwa(self):
        rng = random.Random(1)
        family, duplicated = random_bases(rng, 300), random_bases(rng, 2000)
        pieces = [random_bases(rng, 2000) + mutated(rng, family, 0.1, 0.005) for _ in range(30)]
        pieces[3::10] = [mutated(rng, duplicated, 0.01) + "CA" * 20 for _ in range(3)]
        write_fasta("ref.fa", {"chr": "".join(pieces)})
        self.bench("sample.py", "ref.fa", "s", "--large", "4")
        self.align_both("ref.fa", "s_1.fq", "s_2.fq")
        table = self.bench("score_calls.py", "ref.fa", "s", "bwa.sam", "ours.sam")
        self.assertRegex(table, r"places exactly, of 4 \| [34] \| [34] \|")
        self.assertRegex(table, r"SNPs missed, of \d\d \| \d \| \d \|")

    def test_the_example_reads_of_bowtie2(self):
        self.align_both(DATA / "lambda.fa", READS / "reads_1.fq.gz", READS / "reads_2.fq.gz")
        self.assertEqual(self.bench("score_records.py", "bwa.sam", "ours.sam").count("met"), 3)


if __name__ == "__main__":
    unittest.main()
