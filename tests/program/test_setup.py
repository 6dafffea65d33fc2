"""The links, the manual pages, completion, and the examples that were built beside the program."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import HAS_GPU, PROGRAM, ProgramTest


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Setup(ProgramTest):
    def test_links_replace_only_our_own(self):
        for _ in range(2):
            self.succeeds("links", "new/folder")
        self.assertIn("2.5.4+warpwheel", output_of("new/folder/bowtie2", "--version"))
        Path("mummer").write_text("the real one")
        self.fails("mummer: it is another program", "links", ".")

    def test_pages_and_completion_follow_the_commands(self):
        self.succeeds("generate", "share")
        self.assertIn(r"\-\-block\-size", Path("share/man/man1/warpwheel-bwt.1").read_text())
        for words, right in [
            ("warpwheel un", "unbwt"),
            ("warpwheel align --dov", "--dovetail"),
            ("warpwheel index --format bo", "bowtie2"),
            ("warpwheel sa --device c", "cpu cuda"),
        ]:
            script = f"""source share/bash-completion/completions/warpwheel
                COMP_WORDS=({words}) COMP_CWORD={words.count(" ")}
                _warpwheel; echo ${{COMPREPLY[*]}}"""
            self.assertEqual(output_of("bash", "-c", script), right + "\n")

    def test_the_c_example(self):
        self.assertEqual(output_of(os.path.dirname(PROGRAM) + "/round_trip"), "annbaa 4\nbanana\n")

    @unittest.skipUnless(HAS_GPU, "it needs a GPU")
    def test_the_device_example(self):
        self.assertIn("starts at 1234\n", output_of(os.path.dirname(PROGRAM) + "/on_device"))


if __name__ == "__main__":
    unittest.main()
