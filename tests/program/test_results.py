"""What the commands write when all is well."""

import ast
import json
import os
import pty
import struct
import subprocess
import unittest
from pathlib import Path

from harness import DATA, HAS_GPU, PROGRAM, ProgramTest, bwt, packed, random_bytes, suffix_array

TEXTS = [b"", b"\0", b"banana", bytes(range(256)) * 3, b"a\r\nb\r\n\x1a\xef\xbb\xbf" * 9]


class OnTheCpu(ProgramTest):
    device = ("--device", "cpu")

    def test_suffix_arrays(self):
        for text in TEXTS:
            Path("in").write_bytes(text)
            for flags, code in (((), "I"), (("--width", 64), "Q")):
                self.succeeds("sa", "in", "-o", "out", *flags, *self.device)
                self.assertEqual(Path("out").read_bytes(), packed(suffix_array(text), code))
            self.assertIn(b"ok", self.succeeds("check", "in", "out", *self.device))

    def test_numpy_header(self):
        Path("in").write_bytes(b"ab" * 16)  # its 32-bit .npy is as long as a raw 64-bit array
        for width, code in ((32, "I"), (64, "Q")):
            self.succeeds("sa", "in", "-o", "out.npy", "--width", width, *self.device)
            data = Path("out.npy").read_bytes()
            end = 10 + struct.unpack("<H", data[8:10])[0]
            self.assertEqual((data[:8], end % 64), (b"\x93NUMPY\1\0", 0))
            fields = {"descr": f"<u{width // 8}", "fortran_order": False, "shape": (32,)}
            self.assertEqual(ast.literal_eval(data[10:end].decode()), fields)
            self.assertEqual(data[end:], packed(suffix_array(b"ab" * 16), code))
            self.assertEqual(self.succeeds("check", "in", "out.npy", "-q", *self.device), b"")

    def test_raw_transforms(self):
        for text in TEXTS:
            transform, primary = bwt(text)
            printed = self.succeeds("bwt", "-", "-o", "out", "--raw", *self.device, stdin=text)
            self.assertEqual((Path("out").read_bytes(), printed), (transform, b"%d\n" % primary))
            flags = ("--raw", "--primary", primary, *self.device)
            self.assertEqual(self.succeeds("unbwt", "out", "-o", "-", *flags), text)

    def test_containers_are_the_same_through_files_and_pipes(self):
        for text in (b"", (DATA / "lambda.fa").read_bytes(), random_bytes(2_500_000)):
            Path("in").write_bytes(text)
            self.assertEqual(self.succeeds("bwt", "in", "-o", "out", *self.device), b"")
            piped = self.succeeds("bwt", "-", "-o", "-", "--threads", 3, stdin=text)
            self.assertTrue(piped == Path("out").read_bytes())
            self.succeeds("unbwt", "-", "-o", "back", *self.device, stdin=piped)
            self.assertTrue(Path("back").read_bytes() == text)

    def test_stats(self):
        self.succeeds("bwt", "-", "-o", "out", "--stats", "s", *self.device, stdin=b"banana")
        stats = json.loads(Path("s").read_text())
        self.assertEqual((stats["device"], stats["length"]), (self.device[1], 6))
        self.assertIn("sort", [stage["name"] for stage in stats["stages"]])
        self.assertLessEqual(sum(stage["seconds"] for stage in stats["stages"]), stats["seconds"])
        self.assertGreater(stats["peak_memory"]["host_bytes"], 1e6)

    def test_info(self):
        text = self.succeeds("info", *self.device).decode()
        self.assertRegex(text, rf"(?s){self.device[1]} .*largest input: [1-9]")


@unittest.skipUnless(HAS_GPU, "no GPU")
class OnTheGpu(OnTheCpu):
    device = ("--device", "cuda:0")


class Conventions(ProgramTest):
    def test_primary_index_keeps_out_of_the_output(self):
        for output in ("-", "/dev/stdout"):
            result = self.call("bwt", "-", "-o", output, "--raw", stdin=b"banana")
            self.assertEqual((result.stdout, result.stderr), (b"annbaa", b"4\n"))

    def test_a_container_of_version_1_opens(self):
        self.assertEqual(self.succeeds("unbwt", DATA / "banana.v1.bwt", "-o", "-"), b"banana")

    def test_small_inputs_stay_on_the_cpu(self):
        stats = self.succeeds("sa", "-", "-o", "out", "--stats", "-", stdin=b"banana")
        self.assertEqual(json.loads(stats)["device"], "cpu")

    def test_every_command_has_examples_and_the_common_options(self):
        for command in ("sa", "bwt", "unbwt", "set-bwt", "check", "info"):
            text = self.succeeds(command, "--help").decode()
            for part in ("--device", "--threads", "--quiet", "--stats", f"  warpwheel {command}"):
                self.assertIn(part, text)

    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        command = [PROGRAM, "bwt", "-", "-o", "out"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal):
            os.close(terminal)
            self.assertRegex(os.read(screen, 100), rb"0%.*read")
        os.close(screen)


if __name__ == "__main__":
    unittest.main()
