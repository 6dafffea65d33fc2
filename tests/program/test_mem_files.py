"""mem's inputs, outputs, refusals and links."""

import os
import random
import subprocess
import unittest
from pathlib import Path

from genomes import fastq, mutated, needs, peer, random_bases, reverse_complement, write_fasta
from harness import HAS_GPU, SANITIZED, ProgramTest
from sam import records_of


class MemTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rng = rng = random.Random(1)
        self.genome = random_bases(rng, 20000)
        self.genome += "".join(mutated(rng, self.genome[:500], 0.02, 0.002) for _ in range(12))
        self.alt = mutated(rng, self.genome[3000:5000], 0.01)
        write_fasta("ref.fa", {"chr": self.genome, "alt": self.alt})
        self.succeeds("index", "ref.fa", "-o", "ref")
        Path("ref.alt").write_text("alt")
        self.write_pairs(60)

    def write_pairs(self, count, length=100):
        """Every tenth first mate is split, and every fifth pair comes from the ALT contig."""
        rng, firsts, seconds = self.rng, [], []
        for i in range(count):
            source = self.alt if i % 5 == 4 else self.genome
            at, size = rng.randrange(len(source) - 400), rng.randint(250, 350)
            first = source[at : at + length]
            firsts.append(first[:60] + self.genome[9000:9040] if i % 10 == 0 else first)
            seconds.append(reverse_complement(source[at + size - length : at + size]))
        Path("1.fq").write_text(fastq(rng, firsts, "/1"))
        Path("2.fq").write_text(fastq(rng, seconds, "/2"))

    def write_mixed(self):
        """Puts single reads before and among the pairs."""
        files = [Path(name).read_text().splitlines(keepends=True) for name in ("1.fq", "2.fq")]
        with open("mixed.fq", "w") as mixed:
            for i in range(0, len(files[0]), 4):
                mixed.writelines(
                    files[0][i : i + 4] + files[1][i : i + 4] * (i > 20 and i % 7 != 0)
                )

    def mem(self, *arguments, **options):
        return records_of(self.succeeds("mem", *arguments, **options))

    def fields(self, *arguments, **options):
        return [record.fields for record in self.mem(*arguments, **options)]


class Files(MemTest):
    def test_no_record_depends_on_batches_or_threads(self):
        self.write_pairs(1500 if SANITIZED else 13000, 40)
        self.write_mixed()
        right = self.fields("-p", "ref", "mixed.fq", "--device", "cpu")
        self.assertGreater(sum(int(fields[1]) >> 1 & 1 for fields in right), len(right) / 2)
        flags = ["-t", "3", "-K", "1000", "--memory", "24M", "--device", "cpu"]
        stdin = Path("mixed.fq").read_bytes()
        self.assertTrue(self.fields("-p", "ref", "-", *flags, stdin=stdin) == right)

    def test_names_that_end_in_numbers_make_no_pair(self):
        read = self.genome[1000:1050]
        names = ["a.1", "a.2", "b/1", "b/2", "b/3", "c", "c x", "c", "c"]
        Path("reads.fa").write_text("".join(f">{name}\n{read}\n" for name in names))
        records = self.mem("-p", "ref", "reads.fa")
        self.assertEqual([r.name for r in records], ["a.1", "a.2", *"bbbcccc"])
        self.assertEqual([r.flag >> 6 for r in records], [0, 0, 1, 2, 0, 1, 2, 1, 2])

    def test_odd_reads_give_valid_records(self):
        read = self.genome[1000:1050]
        Path("odd.fq").write_text(
            f"@{'n' * 300} 1:N:0:ACGT\n{read}\n+\n{'h' * 50}\n@empty\n\n+\n\n"
            f"@dash XY:i:z\ta\n{read[:20]}-{read[20:]}\n+\n{'h' * 51}\n"
        )
        self.fails("odd.fq: .*Phred\\+64", "mem", "-v1", "ref", "odd.fq", "-o", "out")
        long, empty, dash = self.mem("-C", "--phred64", "ref", "odd.fq")
        self.assertEqual((len(long.name), long.tags["BC"]), (254, "1:N:0:ACGT"))
        self.assertEqual((empty.flag, empty.bases, empty.qualities), (4, "*", "*"))
        self.assertEqual(
            (dash.cigar, dash.qualities, dash.tags["BC"]), ("50M", "I" * 50, "XY:i:z a")
        )
        Path("none.fq").write_text("")
        self.assertEqual(self.mem("ref", "none.fq"), [])

    def test_lanes_follow_each_other(self):
        pairs, singles = self.fields("ref", "1.fq", "2.fq"), self.fields("ref", "2.fq")
        self.assertEqual(self.fields("ref", "2.fq", "--lane", "1.fq,2.fq"), singles + pairs)

    def test_a_prefix_finds_the_files_of_bwa_index_6(self):
        self.succeeds("index", "ref.fa", "-o", "old.64", "--format", "bwa")
        os.rename("ref.alt", "old.64.alt")
        result = self.call("mem", "old", "1.fq")
        self.assertIn(b"[M::bwa_idx_load_from_disk] read 1 ALT contigs\n", result.stderr)
        self.assertIn(b"\tAH:*\n", result.stdout)
        self.assertEqual(self.call("mem", "-v", "1", "old", "1.fq").stderr, b"")

    @needs("samtools")
    def test_each_format_holds_the_same_records(self):
        lines = Path("1.fq").read_text().splitlines()
        Path("1.fa").write_text(
            "".join(f">{a[1:]}\n{b}\n" for a, b in zip(lines[::4], lines[1::4]))
        )

        def viewed(path):
            return sorted(peer("samtools", "view", path).splitlines())

        for reads in ["1.fq", "2.fq"], ["1.fa", "-a"]:
            self.succeeds("mem", "ref", *reads, "-o", "out.sam")
            self.assertIn("\tpa:f:0.9", Path("out.sam").read_text())
            for name, *flags in ["out.bam"], ["sorted.bam", "--sort"], ["sorted.sam", "--sort"]:
                self.succeeds("mem", "ref", *reads, "-o", name, *flags)
                self.assertEqual(viewed(name), viewed("out.sam"), name)

    def test_duplicates_are_marked_on_primary_records(self):
        lanes = ["ref", "1.fq", "2.fq", "--lane", "1.fq,2.fq"]
        records = self.mem(*lanes, "--duplicate-metrics", "table")
        parts = [r for r in records if r.flag & 0x800]
        self.assertEqual(sum(r.flag & 0x400 != 0 for r in records), 120)
        self.assertFalse(any(r.flag & 0x400 for r in parts))
        self.assertIn(f"Library\t0\t120\t{len(parts)}\t0\t0\t60\t", Path("table").read_text())

    def test_header_lines_may_replace_the_sequences(self):
        lines = ["@HD\tVN:1.6", f"@SQ\tSN:chr\tLN:{len(self.genome)}\tM5:0", "@SQ\tLN:2000\tSN:alt"]
        Path("ref.dict").write_text("\r\n".join(lines))
        header = self.succeeds("mem", "-H", "ref.dict", "ref", "1.fq").decode().splitlines()
        self.assertEqual((header[:3], header[3][:3]), (lines, "@PG"))
        self.succeeds("mem", "-H", "ref.dict", "ref", "1.fq", "-o", "out.bam")

    def test_refusals_name_their_cause(self):
        text = Path("2.fq").read_text()
        Path("cut.fq").write_text(text[:-20])
        Path("fewer.fq").write_text(text[: text.index("@r59")])
        Path("other.fq").write_text(text.replace("@r", "@s"))
        for message, arguments in [
            ("cut.fq: record 60", "1.fq cut.fq"),
            ("1.fq: record 60.*no mate", "1.fq fewer.fq"),
            ("other.fq: record 1 .*its mate is named r0", "1.fq other.fq"),
            ("one or two files", "1.fq 2.fq 2.fq"),
            ("-k: 'abc' is not", "1.fq -k abc"),
            ("-E must be from 1", "1.fq -E 0"),
            ("-x: pacbio is not supported", "1.fq -x pacbio"),
            ("-Z", "1.fq -Z"),
            ("-I: the least insert", "1.fq -I 300,30,200,400"),
            ("-R: .*needs an ID", r"1.fq -R @RG\tSM:a"),
            ("-R: .*start with @RG", "1.fq -R ID:a"),
            ("missing", "1.fq -H missing"),
            ("ref: the @SQ lines of -H", r"1.fq -H @SQ\tSN:chr\tLN:5"),
            ("ref: it has no comments for -V", "1.fq -V"),
        ]:
            self.fails(message, "mem", "-v1", "ref", *arguments.split(), "-o", "out.bam")
        self.fails("ref.alt", "mem", "-v1", "ref", "1.fq", "-o", "ref.alt")
        self.fails("is the index missing", "mem", "1.fq", "2.fq")

    def test_only_links_made_with_mem_run_it(self):
        def linked(*command):
            return subprocess.run(command, capture_output=True, env={"PATH": "links"})

        self.succeeds("links", "--mem", "links")
        right = self.fields("ref", "1.fq")
        for name in "bwa", "bwa-mem2":
            self.assertEqual(
                [r.fields for r in records_of(linked(name, "mem", "ref", "1.fq").stdout)], right
            )
        usage = linked("bwa")
        self.assertEqual(usage.returncode, 1)
        self.assertRegex(usage.stderr, rb"\A\nProgram: bwa .*\nVersion: 0.7.17-r1188\S*\nContact:")
        self.assertRegex(linked("bwa-mem2", "version").stdout, rb"\A2\.2\.1\S*\n\Z")
        self.assertIn(b"not on PATH", linked("bwa", "aln").stderr)
        self.succeeds("links", "links")
        self.assertIn(b"not on PATH", linked("bwa", "mem", "ref", "1.fq").stderr)
        self.assertEqual(len(os.listdir("links")), 5)


@unittest.skipUnless(HAS_GPU, "it needs a GPU")
class OnTheGpu(MemTest):
    def test_the_records_are_those_of_the_cpu(self):
        self.write_pairs(30000)
        self.write_mixed()
        for flags in ["-p mixed.fq", "1.fq 2.fq -5SP -a", "1.fq 2.fq -L 100 --memory 64M"]:
            right = self.fields("ref", *flags.split(), "--device", "cpu")
            self.assertTrue(self.fields("ref", *flags.split(), "--device", "cuda") == right, flags)


if __name__ == "__main__":
    unittest.main()
