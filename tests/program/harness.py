"""Runs the program named by $WARPWHEEL in a scratch folder."""

import os
import random
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(os.environ["WARPWHEEL"])
SANITIZED = bool(os.environ.get("SANITIZED"))
DATA = Path(__file__).resolve().parent.parent / "data"
HAS_GPU = subprocess.run([PROGRAM, "info", "--device", "cuda"], capture_output=True).returncode == 0


def suffix_array(text):
    return sorted(range(len(text)), key=lambda i: text[i:])


def bwt(text):
    rows = suffix_array(text)
    return text[-1:] + bytes(text[i - 1] for i in rows if i), rows.index(0) + 1 if text else 0


def packed(values, code="I"):
    return struct.pack(f"<{len(values)}{code}", *values)


def random_bytes(length, seed=1):
    return random.Random(seed).getrandbits(8 * length).to_bytes(length, "little")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def call(self, *arguments, stdin=b"", **options):
        options.setdefault("stdout", subprocess.PIPE)
        command = [PROGRAM, *map(str, arguments)]
        return subprocess.run(command, input=stdin, stderr=subprocess.PIPE, timeout=120, **options)

    def succeeds(self, *arguments, **options):
        """Returns the standard output."""
        result = self.call(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def fails(self, message, *arguments, status=1, **options):
        """One line that matches `message`, and the folder as it was."""
        before = self.snapshot()
        result = self.call(*arguments, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr.decode(), rf"\Awarpwheel: .*({message}).*\n\Z")
        self.assertEqual(self.snapshot(), before)
        return result.stderr.decode()

    @staticmethod
    def snapshot():
        small = [path for path in Path().iterdir() if path.is_file() and path.stat().st_size < 1e6]
        return sorted(os.listdir()), {path: path.read_bytes() for path in small}
