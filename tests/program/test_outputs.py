"""Outputs appear whole or not at all, and special files are written to."""

import os
import resource
import signal
import stat
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM, ProgramTest, packed, random_bytes

BANANA = packed([5, 3, 1, 0, 4, 2])


class Outputs(ProgramTest):
    def setUp(self):
        super().setUp()
        Path("in").write_bytes(b"banana")
        Path("out").write_bytes(b"earlier")

    def test_a_fifo_is_written_to(self):
        os.mkfifo("fifo")
        with subprocess.Popen([PROGRAM, "sa", "in", "-o", "fifo"]):
            self.assertEqual(Path("fifo").read_bytes(), BANANA)
        self.assertTrue(stat.S_ISFIFO(os.stat("fifo").st_mode))

    def test_a_link_and_the_mode_are_kept(self):
        os.symlink("out", "link")
        os.chmod("out", 0o640)
        self.succeeds("sa", "in", "-o", "link")
        self.assertTrue(os.path.islink("link"))
        self.assertEqual(Path("out").read_bytes(), BANANA)
        self.assertEqual(stat.S_IMODE(os.stat("out").st_mode), 0o640)

    def test_dev_stdout_appends_like_standard_output(self):
        with open("out", "ab") as log:
            self.succeeds("sa", "in", "-o", "/dev/stdout", stdout=log)
        self.assertEqual(Path("out").read_bytes(), b"earlier" + BANANA)

    def test_an_input_is_never_replaced(self):
        os.symlink("in", "link")
        self.fails("in: it is an input", "sa", "in", "-o", "in")
        self.fails("link: it is an input", "set-bwt", "in", "-o", "out", "--ends", "link")

    def test_a_full_disk(self):
        self.fails("/dev/full: cannot write: No space", "sa", "in", "-o", "/dev/full")
        with open("/dev/full", "wb") as full:
            self.fails("standard output.*No space", "bwt", "in", "-o", "out", "--raw", stdout=full)

    def test_a_limit_on_file_size(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        for length in (2000, 2_000_000):
            options = {"stdin": random_bytes(length), "preexec_fn": limit}
            self.fails("out: cannot write: File too large", "bwt", "-", "-o", "out", **options)

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.fails("Broken pipe", "sa", "in", "-o", "-", stdout=writer)
        os.close(writer)

    def test_a_closed_standard_output(self):
        arguments = ("bwt", "in", "-o", "out", "--raw")
        self.fails("standard output", *arguments, preexec_fn=lambda: os.close(1))

    def test_places_that_cannot_be_written(self):
        self.fails("no/out: cannot write: No such file", "sa", "in", "-o", "no/out")
        self.fails("Is a directory", "sa", "in", "-o", ".")
        self.fails("no/stats", "sa", "in", "-o", "out", "--stats", "no/stats")
        self.fails("file of its own", "sa", "in", "-o", "out", "--stats", "./in", status=2)

    def test_a_killed_run_leaves_the_earlier_file(self):
        with subprocess.Popen([PROGRAM, "bwt", "-", "-o", "out"], stdin=subprocess.PIPE) as run:
            run.stdin.write(bytes(3_000_000))  # more than a pipe holds, so the job has begun
            run.send_signal(signal.SIGKILL)
        self.assertEqual(Path("out").read_bytes(), b"earlier")


if __name__ == "__main__":
    unittest.main()
