"""Every command under every fault: the right output or a clear error, and earlier files intact.

WARPWHEEL_ALL_FAULTS=1 tries every allocation, in place of an even sample of them.
"""

import fcntl
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from corpora import lines_of, random_documents
from genomes import fastq, random_bases, write_fasta
from harness import PROGRAM, SANITIZED, ProgramTest

INJECTOR = Path(PROGRAM).parent / "libfault_injector.so"
EARLIER = b"earlier"
# The first file of each is the input that faults are done to.
COMMANDS = [
    "sa text -o out --lcp out.lcp --isa out.isa",
    "bwt text -o out",
    "bwt text -o out --block-size 3000",
    "unbwt text.bwt -o out",
    "set-bwt reads.gz -o out --format fmd --ends out.ends",
    "index ref.fa -o out --format native,bwa,bwa-mem2,bowtie2 --ftabchars 4",
    "count reads.fq -o out",
    "locate reads.fq -o out",
    "mummer ref.fa reads.fq -maxmatch -b -o out --plot out.svg",
    "nucmer ref.fa draft.fa -o --paf out",
    "align reads.fq -x ref.fa -S out --no-hd --al-gz out.al",
    "align reads.fq -x ref -S out.bam",
    "align reads.fq -x ref -S out.bam --duplicate-metrics out.table",
    "mem reads.fq -p -o out",
    "dedup corpus/out -o . --min-length 20",
    "check text text.sa",
    "info",
]


def words_of(line):
    words = line.split()
    return [
        words[0],
        *(["ref"] if words[0] in ("count", "locate", "mem") else []),
        *words[1:],
        "--quiet",
        "--threads",
        "2",
    ]


def read_outputs():
    return {path.name: path.read_bytes() for path in Path().glob("out*")}


class Faults(ProgramTest):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        genome = random_bases(rng, 9000)
        write_fasta("ref.fa", {"g": genome})
        write_fasta("draft.fa", {"d": genome[:3000] + genome[3010:]})
        Path("text").write_text(genome)
        Path("reads.fq").write_text(fastq(rng, [genome[i : i + 60] for i in range(0, 8000, 90)]))
        Path("reads.gz").write_bytes(gzip.compress(Path("reads.fq").read_bytes()))
        os.mkdir("corpus")
        Path("corpus/out").write_bytes(lines_of(random_documents(rng, 60, 20)))
        for line in "bwt text -o text.bwt", "sa text -o text.sa", "index ref.fa -o ref":
            self.succeeds(*line.split())
        self.inputs = set(os.listdir())

    def each_command(self, needs_output=False):
        for line in COMMANDS:
            for name in read_outputs():
                os.remove(name)
            self.succeeds(*words_of(line))
            self.right = read_outputs()
            if self.right or not needs_output:
                yield line

    def run_over_earlier(self, line, **options):
        for name in self.right:
            Path(name).write_bytes(EARLIER)
        return self.call(*words_of(line), **options)

    def assert_whole_or_earlier(self, result, case, signal_number=None):
        found = read_outputs()
        if result.returncode == 0:
            self.assertTrue(found == self.right, case)
        elif signal_number is None:
            self.assertIn(result.returncode, (1, 2), (case, result.stderr))
            self.assertRegex(result.stderr.decode(), r"\Awarpwheel: .+\n\Z", case)
        else:
            self.assertEqual(result.returncode, -signal_number, case)
        self.assertTrue(found in (self.right, dict.fromkeys(self.right, EARLIER)), case)
        # Only SIGKILL can leave an output's last, hidden name.
        for path in Path().glob(".warpwheel-*") if signal_number == signal.SIGKILL else ():
            path.unlink()
        self.assertEqual(set(os.listdir()), self.inputs | set(self.right), case)

    def injections(self, line, fault, samples):
        environment = {**os.environ, "LD_PRELOAD": str(INJECTOR), "WARPWHEEL_DEVICE": "cpu"}
        first, end = map(int, self.call(*words_of(line), env=environment).stderr.split()[-2:])
        step = 1 if os.environ.get("WARPWHEEL_ALL_FAULTS") else (end - first) // samples + 1
        for at in [first // 2, *range(first, end, step)]:
            yield at, {**environment, "FAULT": str(fault), "FAULT_AT": str(at)}

    @unittest.skipIf(SANITIZED, "the sanitizer has its own allocator")
    def test_each_allocation_fails(self):
        for line in self.each_command():
            statuses = set()
            for at, environment in self.injections(line, "fail", 60):
                result = self.run_over_earlier(line, env=environment)
                self.assert_whole_or_earlier(result, (line, at))
                statuses.add(result.returncode)
            self.assertIn(1, statuses, line)

    @unittest.skipIf(SANITIZED, "the sanitizer has its own allocator")
    def test_each_allocation_fails_between_two_folders(self):
        os.renames("corpus/out", "corpus/inner/a.jsonl")
        line = "ngram-index corpus -o grams"
        self.succeeds(*words_of(line))
        right = {path: path.read_bytes() for path in Path("grams").iterdir()}
        messages = set()
        for at, environment in self.injections(line, "fail", 1000):
            result = self.call(*words_of(line), env=environment)
            self.assertIn(result.returncode, (0, 1, 2), (at, result.stderr))
            self.assertEqual({path: path.read_bytes() for path in Path("grams").iterdir()}, right)
            messages.add(result.stderr.decode())
        self.assertNotRegex("".join(messages), r"\.warpwheel-|/proc/")
        self.assertIn("grams/tokenized.0: ", "".join(messages))

    @unittest.skipIf(SANITIZED, "the sanitizer has its own allocator")
    def test_a_signal_comes_midway(self):
        def heed_interrupts():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        for line in self.each_command():
            for number in signal.SIGINT, signal.SIGKILL:
                statuses = set()
                for at, environment in self.injections(line, int(number), 12):
                    result = self.run_over_earlier(
                        line, env=environment, preexec_fn=heed_interrupts
                    )
                    self.assert_whole_or_earlier(result, (line, number, at), number)
                    statuses.add(result.returncode)
                self.assertIn(-number, statuses, line)

    @unittest.skipIf(SANITIZED, "the sanitizer has its own allocator")
    def test_an_input_shrinks(self):
        noticed = []
        for line in self.each_command(needs_output=True):
            source = Path(line.split()[1])
            whole = source.read_bytes()
            source.write_bytes(whole[: len(whole) // 2])
            self.run_over_earlier(line)
            of_the_half = read_outputs()  # which is right if it shrank before it was opened
            source.write_bytes(whole)
            statuses = []  # of the runs in which the input did shrink
            for at, environment in self.injections(line, source, 25):
                result = self.run_over_earlier(line, env=environment)
                if source.stat().st_size < len(whole):
                    statuses.append(result.returncode)
                if result.returncode != 0 or read_outputs() != of_the_half:
                    self.assert_whole_or_earlier(result, (line, at))
                source.write_bytes(whole)
            self.assertGreater(len(statuses), 5, line)
            noticed.append(any(statuses))
        # A job that has read its input whole by then has nothing to notice.
        self.assertGreater(sum(noticed), len(noticed) // 2)

    def test_the_disk_is_full(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        for line in self.each_command(needs_output=True):
            result = self.run_over_earlier(line, preexec_fn=limit)
            self.assertRegex(result.stderr, b"out.*: cannot write", line)
            self.assert_whole_or_earlier(result, line)

    def test_a_small_disk_fills_under_a_mapped_file(self):
        os.mkdir("disk")
        Path("long.fa").write_text(f">a\n{'N' * 60000}\n" * 200)
        for size, line in (1, "sa long.fa -o"), (18, "align -x ref long.fa -S"):
            script = (
                f'mount -t tmpfs -o size={size}m none disk || exit 77; "$@"; echo $? $(ls -A disk)'
            )
            command = [
                "unshare",
                "-rm",
                "sh",
                "-c",
                script,
                "sh",
                PROGRAM,
                *line.split(),
                "disk/out",
                "--quiet",
            ]
            result = (
                subprocess.run(command, capture_output=True, text=True)
                if shutil.which("unshare")
                else None
            )
            if result is None or not result.stdout:
                self.skipTest("no file system can be mounted")
            self.assertEqual(result.stdout, "1\n")
            self.assertIn("disk/out: cannot write: No space", result.stderr)

    def test_the_pipe_is_closed(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for line in COMMANDS:
            if line.split()[0] not in ("index", "dedup", "check") and "bam" not in line:
                words = ["-" if word == "out" else word for word in words_of(line)]
                self.fails("Broken pipe", *words, stdout=writer)

    def test_two_runs_write_one_output(self):
        for line in self.each_command(needs_output=True):
            runs = [subprocess.Popen([PROGRAM, *words_of(line)]) for _ in range(3)]
            self.assertEqual([run.wait() for run in runs], [0, 0, 0], line)
            self.assertTrue(read_outputs() == self.right, line)

    def test_a_set_of_outputs_waits_for_another_runs(self):
        Path("short").write_text("banana")
        os.mkdir("folder")
        folder = os.open("folder", os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_EX)
        run = subprocess.Popen([PROGRAM, *"sa short -o folder/sa --lcp folder/lcp".split()])
        while len(os.listdir("folder")) < 2:
            time.sleep(0.01)
        time.sleep(0.2)
        early = list(Path("folder").glob("[sl]*"))
        os.close(folder)
        self.assertEqual((early, run.wait(), sorted(os.listdir("folder"))), ([], 0, ["lcp", "sa"]))

    def test_standard_output_is_the_input(self):
        Path("short").write_text("banana")
        for line in "sa short -o -", "bwt short -o raw --raw":
            with open("short", "ab") as appended:
                self.fails("it is an input", *line.split(), stdout=appended)

    def test_the_output_is_the_input(self):
        for line in self.each_command(needs_output=True):
            for name in self.right:
                os.remove(name)
                os.symlink(line.split()[1], name)
                self.fails("it is an input", *words_of(line))
                os.remove(name)
                Path(name).write_bytes(EARLIER)


@unittest.skipIf(SANITIZED, "a sanitizer's runtime must be loaded first")
class FileSystems(ProgramTest):
    def test_without_fallocate_the_output_is_mapped_and_a_replacement_is_synced(self):
        Path("text").write_text(random_bases(random.Random(1), 400000))
        want = self.succeeds("sa", "text", "-o", "-")
        environment = {**os.environ, "LD_PRELOAD": str(INJECTOR), "NO_FALLOCATE": "1"}
        for is_replaced in (False, True):
            result = self.call("sa", "text", "-o", "out", "--device", "cpu", env=environment)
            self.assertTrue(Path("out").read_bytes() == want)
            self.assertIn(b"mapped", result.stderr)
            self.assertEqual(b"synced" in result.stderr, is_replaced)


if __name__ == "__main__":
    unittest.main()
