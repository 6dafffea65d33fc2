"""Further arrays, wide symbols, rotations, blocks and budgets, through the command line."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import (
    HAS_GPU,
    PROGRAM,
    SANITIZED,
    ProgramTest,
    bwt,
    packed,
    random_bytes,
    suffix_array,
)


class OnTheCpu(ProgramTest):
    device = ("--device", "cpu")

    def test_inverse_and_lcp_arrays(self):
        flags = ("--isa", "isa", "--lcp", "lcp.npy", "--width", 64, *self.device)
        positions = self.succeeds("sa", "-", "-o", "-", *flags, stdin=b"banana")
        self.assertEqual(positions, packed([5, 3, 1, 0, 4, 2], "Q"))
        self.assertEqual(Path("isa").read_bytes(), packed([3, 2, 5, 1, 4, 0], "Q"))
        self.assertEqual(Path("lcp.npy").read_bytes()[128:], packed([0, 1, 3, 0, 0, 2], "Q"))
        self.fails("file of its own", "sa", "isa", "-o", "out", "--lcp", "./out")
        self.fails("/dev/full", "sa", "isa", "-o", "out", "--isa", "/dev/full", *self.device)

    def test_mapped_and_streamed_arrays_agree(self):
        Path("in").write_bytes(random_bytes(100_000) * 4)
        self.succeeds("sa", "in", "-o", "sa", "--lcp", "lcp", *self.device)
        lcp = self.succeeds("sa", "in", "-o", "sa2", "--lcp", "-", "--memory", "2M", *self.device)
        self.assertTrue(lcp == Path("lcp").read_bytes())
        self.assertTrue(Path("sa2").read_bytes() == Path("sa").read_bytes())

    def test_wide_symbols(self):
        for name, code, top in (("u16", "H", 2**16 - 1), ("u32", "I", 2**32 - 1)):
            text = [top, 256, 1, top, 256, 0, 1]
            arguments = ("sa", "-", "-o", "-", "--symbols", name, *self.device)
            positions = self.succeeds(*arguments, stdin=packed(text, code))
            self.assertEqual(positions, packed(suffix_array(text)))
            self.fails("standard input: 3 bytes are not a whole number", *arguments, stdin=b"abc")

    def test_rotations(self):
        flags = ("-", "-o", "-", "--cyclic", *self.device)
        result = self.call("bwt", *flags, "--raw", stdin=b"banana")
        self.assertEqual((result.stdout, result.stderr), (b"nnbaaa", b"3\n"))
        self.assertEqual(self.succeeds("sa", *flags, stdin=b"abab"), packed([0, 2, 1, 3]))
        text = self.succeeds("unbwt", *flags, "--raw", "--primary", 2, stdin=b"bbaa")
        self.assertEqual(text, b"baba")

    def test_raw_blocks(self):
        text = b"mississippi" * 30
        blocks = [bwt(text[i : i + 100]) for i in range(0, len(text), 100)]
        flags = ("--raw", "--block-size", 100, *self.device)
        lines = self.succeeds("bwt", "-", "-o", "out", *flags, stdin=text)
        self.assertEqual(lines, b"".join(b"%d\n" % primary for _, primary in blocks))
        self.assertEqual(Path("out").read_bytes(), b"".join(block for block, _ in blocks))
        arguments = ("unbwt", "out", "-o", "-", "--primaries", "-", *flags)
        windows_lines = b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n")
        self.assertEqual(self.succeeds(*arguments, stdin=windows_lines), text)
        self.fails("more blocks", *arguments, stdin=b"1\n")
        self.fails("line 2 is not a primary index", *arguments, stdin=b"1\nx\n")

    def test_containers_of_blocks_do_not_depend_on_the_budget(self):
        text = random_bytes(150_000) * 2
        for size, cyclic in ((1, ()), (1000, ("--cyclic",)), ("70kB", ()), ("1G", ("--cyclic",))):
            for data in (b"", text[:3000] if size == 1 else text):
                arguments = ("bwt", "-", "-o", "-", "--block-size", size, *cyclic, *self.device)
                container = self.succeeds(*arguments, stdin=data)
                self.assertTrue(
                    self.succeeds(*arguments, "--memory", "3M", stdin=data) == container
                )
                for budget in ("1M", "1G"):
                    flags = ("--memory", budget, *self.device)
                    restored = self.succeeds("unbwt", "-", "-o", "-", *flags, stdin=container)
                    self.assertTrue(restored == data)

    def test_a_larger_budget_is_not_refused(self):
        arguments = ("bwt", "-", "-o", "-", "--cyclic", "--block-size", "4K", *self.device)
        results = {
            self.succeeds(*arguments, "--memory", budget, stdin=bytes(60_000))
            for budget in ("1M", "1600K", "2047K", "2M")
        }
        self.assertEqual(len(results), 1)

    def test_a_refused_budget_names_one_that_works(self):
        Path("in").write_bytes(random_bytes(1_000_000))
        arguments = ("bwt", "in", "-o", "out", "--stats", "stats", *self.device)
        environment = {**os.environ, "WARPWHEEL_MEMORY": "10K"}
        line = self.fails("in: a memory budget of 10K is too small", *arguments, env=environment)
        least = int(re.search(r"(\d+)M$", line)[1]) << 20
        self.fails("too small", *arguments, "--memory", least - 1)
        self.succeeds(*arguments, "--memory", least)
        self.assertEqual(
            json.loads(Path("stats").read_text())["peak_memory"]["working_bytes"], least
        )

    def test_four_copies_at_once(self):
        Path("in").write_bytes(random_bytes(500_000) * 3)
        runs = [
            subprocess.Popen([PROGRAM, "sa", "in", "-o", name, *self.device]) for name in "abcd"
        ]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        for name in "abcd":
            self.succeeds("check", "in", name, *self.device)


@unittest.skipUnless(HAS_GPU, "no GPU")
class OnTheGpu(OnTheCpu):
    device = ("--device", "cuda")


@unittest.skipIf(SANITIZED, "the sanitizer has memory of its own")
class ResidentMemory(ProgramTest):
    def test_streams_stay_within_the_budget(self):
        for command in ("sa --memory 24M", "bwt --block-size 100kB --memory 24M"):
            length = 6_000_000 if command.startswith("sa") else 60_000_000
            flags = "- -o - --device cpu --stats stats"
            script = f'yes ab | head -c {length} | "$0" {command} {flags} >/dev/null'
            subprocess.run(["sh", "-c", script, PROGRAM], check=True)
            peak = json.loads(Path("stats").read_text())["peak_memory"]["host_bytes"]
            self.assertLess(peak, 42e6)


if __name__ == "__main__":
    unittest.main()
