"""Bad input gets one line that names the file and the cause, and changes nothing."""

import os
import resource
import subprocess
import unittest
from pathlib import Path

from harness import DATA, HAS_GPU, PROGRAM, SANITIZED, ProgramTest, packed


def sparse_file(name, size):
    Path(name).touch()
    os.truncate(name, size)


class BadInput(ProgramTest):
    def setUp(self):
        super().setUp()
        Path("in").write_bytes(b"banana")
        Path("out").write_bytes(b"earlier")

    def test_unreadable_files(self):
        for command in ("sa", "bwt", "unbwt"):
            self.fails("missing: cannot read: No such file", command, "missing", "-o", "out")
            self.fails("cannot read: Is a directory", command, ".", "-o", "out")
        self.fails(r"two\\x0alines", "check", "in", "two\nlines")

    def test_every_cut_and_every_damaged_byte_of_a_container(self):
        whole = (DATA / "banana.v1.bwt").read_bytes()
        for i in range(len(whole)):
            Path("bad").write_bytes(whole[:i])
            self.fails("bad: .*(cut short|empty)", "unbwt", "bad", "-o", "out")
            damaged = whole[:i] + bytes([whole[i] ^ 1 << i % 8]) + whole[i + 1 :]
            self.fails("damaged|not a BWT container", "unbwt", "-", "-o", "out", stdin=damaged)
        self.fails("other bytes follow", "unbwt", "-", "-o", "out", stdin=whole + whole)

    def test_a_newer_container(self):
        self.fails("format version 99.*newer", "unbwt", DATA / "banana.v99.bwt", "-o", "out")

    def test_raw_bytes(self):
        Path("raw").write_bytes(b"annbaa")
        arguments = ("unbwt", "raw", "-o", "out", "--raw", "--primary")
        for primary in (0, 7, 2**32 + 4):
            self.fails(f"raw: primary index {primary} is out of range", *arguments, primary)
        self.fails("raw: .*not the BWT of any text", *arguments, 1)
        self.fails("raw: not a BWT container", "unbwt", "raw", "-o", "out")

    def test_wrong_suffix_arrays(self):
        for data, cause in (
            (packed([5, 3, 1, 0, 2, 4]), "row"),
            (packed([5, 3, 1, 0, 4, 2**32 + 2], "Q"), "past the text's end"),
            (packed([5, 3, 1, 0, 4]), "20 bytes"),
            (b"\x93NUMPY\1\0\xff\xff", "cut short"),
        ):
            Path("sa").write_bytes(data)
            self.fails(f"sa is not the suffix array of in: .*{cause}", "check", "in", "sa")

    def test_an_input_that_changes_or_shrinks_midway(self):
        for change, cause in (
            (lambda: os.utime("in", (1, 1)), b"changed"),
            (lambda: os.truncate("in", 0), b"shrank"),
        ):
            Path("in").write_bytes(bytes(300_000))
            command = [PROGRAM, "bwt", "in", "-o", "-", "--device", "cpu"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
                run.stdout.read(1)  # the rest does not fit the pipe, so the job waits
                change()
                error = run.communicate()[1]
            self.assertEqual(run.returncode, 1)
            self.assertRegex(error, rb"\Awarpwheel: .*in: it " + cause + rb".*\n\Z")

    def test_input_past_the_limit(self):
        sparse_file("huge", 2**40 + 1)
        self.fails("huge: longer than the limit", "sa", "huge", "-o", "out")

    @unittest.skipIf(SANITIZED, "the sanitizer needs the address space")
    def test_too_little_memory(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))

        sparse_file("large", 200_000_000)
        arguments = ("bwt", "large", "-o", "out", "--device", "cpu", "--threads", 1)
        self.fails("not enough memory", *arguments, preexec_fn=limit)

    def test_wrong_usage(self):
        self.fails("a command is needed", status=2)
        self.fails("'sort' is not a command", "sort", status=2)
        self.fails("output is required", "sa", "in", status=2)
        self.fails("--raw needs --primary", "unbwt", "in", "-o", "out", "--raw", status=2)
        for flag, value in (
            ("--width", 16),
            ("--threads", 0),
            ("--threads", -1),
            ("--device", "x"),
        ):
            self.fails(flag, "sa", "in", "-o", "out", flag, value, status=2)

    def test_missing_devices(self):
        arguments = ("sa", "in", "-o", "out")
        cause = "the last GPU" if HAS_GPU else "driver|CPU-only"
        self.fails(f"cannot use cuda:99: .*({cause})", *arguments, "--device", "cuda:99")
        self.fails("cuda:99", *arguments, env={**os.environ, "WARPWHEEL_DEVICE": "cuda:99"})
        self.fails("WARPWHEEL_DEVICE", *arguments, env={**os.environ, "WARPWHEEL_DEVICE": "gpu"})


if __name__ == "__main__":
    unittest.main()
