"""Under mpirun, the ranks write the bytes that one process does, or nothing."""

import gzip
import json
import os
import random
import shutil
import subprocess
import unittest
from pathlib import Path

from corpora import lines_of, random_documents
from genomes import mutated, needs, random_bases, write_fasta
from harness import HAS_GPU, PROGRAM, SANITIZED, ProgramTest

LAUNCH = "mpirun --allow-run-as-root --oversubscribe --bind-to none".split()
# Shared memory alone, which starts quickest. MPI's own leaks are not ours.
ENVIRONMENT = {
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_osc": "sm",
    "ASAN_OPTIONS": "detect_leaks=0",
}
DEVICE = ["--device", "cuda" if HAS_GPU else "cpu"]


def outputs():
    found = {path.name: path.read_bytes() for path in Path().glob("out*")}
    for name in found:
        os.remove(name)
    return found


@needs("mpirun", Path(PROGRAM).parent / "libwarpwheel-mpi.so")
class Ranks(ProgramTest):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        unit = random_bases(rng, 9000)
        copies = "".join(mutated(rng, unit, 0.001, 0) for _ in range(6))
        write_fasta("ref.fa", {"a": copies + "N" * 3000 + "CAG" * 900, "b": unit, "c": "T"})
        Path("text").write_bytes((copies + "z" * 2000).encode())

    def launch(self, *arguments):
        command = [*LAUNCH, *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, timeout=120, env={**os.environ, **ENVIRONMENT}
        )

    def assert_same(self, line, counts):
        right = self.succeeds(*line.split(), "-q"), outputs()
        for count in counts:
            result = self.launch("-np", count, PROGRAM, *line.split(), *DEVICE)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertTrue((result.stdout, outputs()) == right, f"{count} ranks: {line}")
            self.assertEqual(list(Path().glob(".*")), [])

    def test_every_job_gives_the_same_bytes(self):
        self.assert_same("bwt text -o out --raw", [1, 2, 3])
        for number, line in enumerate(
            [
                "sa text -o out.npy --lcp out.lcp --width 64",
                "sa text -o out --cyclic --isa out.isa --lcp - --symbols u16",
                "bwt ref.fa --fasta -o - --cyclic",
                "set-bwt ref.fa -o out --ends out.ends --order rclo",
                "set-bwt ref.fa -o out --format fmd",
                "index ref.fa -o out --format native,bwa,bwa-mem2,bowtie2",
                "index text ref.fa -o out --text",
            ]
        ):
            self.assert_same(line, [2 + number % 2])

    def test_corpora_give_the_same_bytes(self):
        documents = random_documents(random.Random(1), 3000, 40)
        for name, first, end in ("a", 0, 2000), ("b", 2000, 2900), ("c", 2900, 3000):
            Path(name).write_bytes(lines_of(documents[first:end]))
        for line, count in [
            ("dedup b a c -o o --min-length 40 --memory 16M", 2),
            ("dedup b a -o o --min-length 40 --against c", 4),
            ("ngram-index a b -o o --shard-size 300K --metadata", 2),
        ]:
            results = []
            for run in self.call, lambda *words, n=count: self.launch("-np", n, PROGRAM, *words):
                result = run(*line.split())
                self.assertEqual(result.returncode, 0, result.stderr)
                files = {path.name: path.read_bytes() for path in Path("o").iterdir()}
                results.append((result.stderr, files))
                shutil.rmtree("o")
            self.assertTrue(results[0] == results[1], line)
        self.assert_same("dedup --raw a --ranges out --against b", [2])

    def test_fewer_symbols_than_ranks_and_more_than_one_checksum(self):
        for text in (
            b"",
            b"ab",
            b"a" * 3000,
            random.Random(1).randbytes(2_200_000 if SANITIZED else 5_000_000),
        ):
            Path("text").write_bytes(text)
            self.assert_same("bwt text -o out --memory 20M", [3])

    def test_each_rank_reports_its_traffic(self):
        self.launch("-np", 2, PROGRAM, "bwt", "text", "-o", "out", "--stats", "s", *DEVICE)
        first, second = (json.loads(Path(name).read_text())["team"] for name in ("s", "s.1"))
        self.assertEqual((first["sent_bytes"], second["rank"]), (second["received_bytes"], 1))
        self.assertGreater(first["sent_bytes"], 5000)

    def test_a_rank_that_fails_ends_the_job_and_leaves_nothing(self):
        Path("out").write_text("earlier")
        os.mkdir("stale")
        Path("stale/text").write_bytes(Path("text").read_bytes()[::-1])
        before = self.snapshot()
        job = [PROGRAM, "bwt", "text", "-o", "out", *DEVICE]
        for failing, message in [
            (["env", "WARPWHEEL_MEMORY=1K", *job], b"rank 1: text: a memory budget of 1K"),
            (["env", "-C", "stale", *job], b"rank 1: text: it is not what rank 0 has read"),
            ([*job, "--raw"], b"rank 1: its arguments are not rank 0's"),
        ]:
            result = self.launch("-np", 1, *job, ":", "-np", 1, *failing)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, result.stderr)
            self.assertEqual(self.snapshot(), before)

    def test_what_all_ranks_find_is_said_once(self):
        Path("text.gz").write_bytes(gzip.compress(b"banana"))
        for name, message in ("text.gz", b"warning: text.gz"), ("missing", b"missing: cannot read"):
            result = self.launch("-np", 3, PROGRAM, "bwt", name, "-o", "out", *DEVICE)
            self.assertEqual(result.stderr.count(message), 1, result.stderr)

    def test_streams_that_ranks_cannot_share_are_refused(self):
        os.symlink("/dev/null", "out.wwi")
        os.mkfifo("fifo.wwi")
        for reference, prefix, message in [
            ("ref.fa", "out", b"several ranks can write an index only to a plain file"),
            ("ref.fa", "fifo", b"fifo.wwi: several ranks can write"),
            ("fifo.wwi", "other", b"fifo.wwi: a FIFO reaches only one rank"),
        ]:
            result = self.launch("-np", 2, PROGRAM, "index", reference, "-o", prefix, *DEVICE)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, result.stderr)


class WithoutMpi(ProgramTest):
    def test_a_launcher_is_refused_unless_the_jobs_are_separate(self):
        alone = shutil.copy(PROGRAM, ".")
        for extra, status in ({}, 1), ({"WARPWHEEL_MPI": "0"}, 0):
            environment = {**os.environ, "PMI_SIZE": "2", **extra}
            result = subprocess.run(
                [alone, "sa", "/dev/null", "-o", "out"], env=environment, capture_output=True
            )
            self.assertEqual(
                (result.returncode, b"has no MPI" in result.stderr), (status, status == 1)
            )


if __name__ == "__main__":
    unittest.main()
