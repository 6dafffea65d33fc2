"""The package's sorts and transforms on the host, against brute force."""

import array
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import warpwheel as ww


def sorted_suffixes(values):
    values = list(values)
    return sorted(range(len(values)), key=lambda i: values[i:])


def round_trip(text):
    return bytes(ww.unbwt(*ww.bwt(text))) == text


class Arrays(unittest.TestCase):
    def test_every_integer_type_sorts_by_value(self):
        rng = np.random.default_rng(1)
        for dtype in "u1 i1 u2 i2 u4 i4 >u2 >i4 i8".split():
            limits = np.iinfo("i4" if dtype == "i8" else dtype)
            text = rng.choice([limits.min, limits.max, 0, 1, limits.min // 2], 600).astype(dtype)
            text.flags.writeable = False
            for view in text, text[::-3], text[:1], text[:0]:
                values, sa = view.tolist(), ww.suffix_array(view)
                self.assertEqual(sa.tolist(), sorted_suffixes(values), dtype)
                right = [
                    len(os.path.commonprefix([values[a:], values[b:]])) for a, b in zip(sa, sa[1:])
                ]
                self.assertEqual(ww.lcp(view, sa.astype("u8")).tolist(), ([0] + right)[: len(sa)])

    def test_every_buffer_is_taken(self):
        strided = memoryview(b"bxaxnxaxnxax")[::2]
        for text in b"banana", bytearray(b"banana"), array.array("H", list(b"banana")), strided:
            transform, primary = ww.bwt(text)
            self.assertEqual((transform.tobytes(), primary), (b"annbaa", 4))
        self.assertEqual(bytes(ww.unbwt(b"nnbaaa", 3, cyclic=True)), b"banana")
        self.assertTrue(round_trip(b""))

    def test_blocks_are_each_their_own_transform(self):
        blocks = [random.Random(n).randbytes(n) for n in (5, 0, 3000, 1)]
        lengths = [len(block) for block in blocks]
        transforms, primaries = ww.bwt_blocks(b"".join(blocks), lengths)
        self.assertEqual(bytes(transforms), b"".join(bytes(ww.bwt(b)[0]) for b in blocks))
        self.assertEqual(primaries.tolist(), [ww.bwt(b)[1] for b in blocks])
        self.assertEqual(bytes(ww.unbwt_blocks(transforms, lengths, primaries)), b"".join(blocks))

    def test_sets(self):
        transform, ends = ww.set_bwt(["GAT", b"TA"], both_strands=False)
        self.assertEqual(bytes(transform), b"TATG$A$")
        self.assertEqual(ends.tolist(), [[4, 0], [6, 1]])
        self.assertEqual(ww.recover_set(*ww.set_bwt(b"GATta", [0, 3, 5])), b"GAT ATC TA TA".split())
        words = [b"to", b"", b"be"]
        self.assertEqual(
            ww.recover_set(*ww.set_bwt(words, alphabet="bytes"), alphabet="bytes"), words
        )

    def test_errors_are_ordinary(self):
        for kind, message, call in [
            (TypeError, "encode", lambda: ww.bwt("text")),
            (TypeError, "integers", lambda: ww.suffix_array(np.zeros(3))),
            (ValueError, "one dimension", lambda: ww.suffix_array(np.zeros((2, 2), "u1"))),
            (ValueError, "32 bits", lambda: ww.suffix_array(np.array([0, 2**40]))),
            (ValueError, "0 to 255", lambda: ww.bwt(np.array([256], "u2"))),
            (ValueError, "not the suffix array", lambda: ww.lcp(b"ab", [2**32, 1])),
            (ValueError, "not the BWT", lambda: ww.unbwt(b"ab", 1)),
            (ValueError, "primary", lambda: ww.unbwt(b"ab", -1)),
            (ValueError, "not a device", lambda: ww.bwt(b"ab", device="gpu")),
            (RuntimeError, "cuda:99", lambda: ww.bwt(b"ab", device="cuda:99")),
            (MemoryError, "budget", lambda: ww.bwt(bytes(10**7), device="cpu", memory="1M")),
        ]:
            self.assertRaisesRegex(kind, message, call)


class Concurrency(unittest.TestCase):
    def test_threads_and_forks_share_no_storage(self):
        texts = [random.Random(seed).randbytes(50_000 + seed) for seed in range(8)]
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(round_trip, texts)), [True] * 8)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            self.assertTrue(pool.apply_async(round_trip, [2 * texts[0]]).get(60))

    def test_python_may_end_during_a_call(self):
        script = """if True:
            import threading, time, warpwheel
            def work():
                while True: warpwheel.bwt(bytes(range(256)) * 99, device="cpu")
            threading.Thread(target=work, daemon=True).start()
            time.sleep(0.2)"""
        self.assertEqual(subprocess.run([sys.executable, "-c", script], timeout=60).returncode, 0)

    def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work(self):
        text = np.random.default_rng(1).integers(0, 4, 200_000_000, np.uint8)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        start = time.monotonic()
        self.assertRaises(KeyboardInterrupt, ww.bwt, text, device="cpu", threads=1)
        self.assertLess(time.monotonic() - start, 4)
        self.assertTrue(round_trip(b"banana"))


class Example(unittest.TestCase):
    def test_repeated_passages(self):
        script = Path(__file__).parents[2] / "examples/repeated_passages.py"
        text = "so to be or not and yet to be or not at all"
        command = [sys.executable, script, "/dev/stdin", "9"]
        lines = subprocess.run(command, input=text, text=True, capture_output=True).stdout
        self.assertEqual(lines, "15 characters at 23:  to be or not a\n")


if __name__ == "__main__":
    unittest.main()
