"""Every pipeline gives the same bytes on one thread and on four, also under ThreadSanitizer."""

import bz2
import gzip
import os
import random
import unittest
from pathlib import Path

from corpora import lines_of
from genomes import fastq, random_bases, reverse_complement, write_fasta
from harness import ProgramTest
from test_sequences import bgzf_blocks

# The budgets cut the reads and the queries into several batches, so that the stages overlap.
COMMANDS = [
    "sa ref.fa --fasta -o out --lcp out.lcp",
    "bwt reads_1.fq -o out --block-size 500K",
    "unbwt ref.bwt -o out",
    "set-bwt reads_2.fq.gz --forward-only -o out.fmd",
    "index ref.fa.bz2 -o out --format native,bwa,bwa-mem2,bowtie2 --ftabchars 6",
    "locate ref reads_2.fq.gz -o out",
    "align -x ref reads_2.fq.gz --no-hd -S out.gz --duplicate-metrics out.table --sort-memory 4M",
    "dedup corpus/out.gz -o . --memory 16M",
    "mummer -b ref.fa reads_2.fq.gz -o out --memory 16M",
    "align -x ref -1 reads_1.fq.gz -2 reads_2.fq.gz --no-hd -S out --al-conc out%.gz --memory 16M",
]


class Threads(ProgramTest):
    def test_several_threads_give_the_bytes_of_one(self):
        rng = random.Random(1)
        genome = random_bases(rng, 200000)
        starts = [rng.randrange(len(genome) - 300) for _ in range(9000)]
        firsts = fastq(rng, [genome[at : at + 50] for at in starts]).encode()
        seconds = fastq(rng, [reverse_complement(genome[at + 250 : at + 300]) for at in starts])
        write_fasta("ref.fa", {"g": genome})
        Path("ref.fa.bz2").write_bytes(bz2.compress(Path("ref.fa").read_bytes()))
        Path("reads_1.fq").write_bytes(firsts)
        Path("reads_1.fq.gz").write_bytes(gzip.compress(firsts, 1))
        Path("reads_2.fq.gz").write_bytes(b"".join(bgzf_blocks(seconds.encode())))
        os.mkdir("corpus")
        documents = [genome[at : at + 300] for at in starts[:2000]]
        Path("corpus/out.gz").write_bytes(gzip.compress(lines_of(documents), 1))
        self.succeeds("bwt", "ref.fa", "-o", "ref.bwt")
        self.succeeds("index", "ref.fa", "-o", "ref")
        for command in COMMANDS:
            results = []
            for threads in (1, 4):
                self.succeeds(*command.split(), "--threads", threads, "--device", "cpu")
                results.append({path.name: path.read_bytes() for path in Path().glob("out*")})
                for name in results[-1]:
                    os.remove(name)
            self.assertTrue(results[0] == results[1] and all(results[0].values()), command)


if __name__ == "__main__":
    unittest.main()
