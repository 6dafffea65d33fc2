"""The Snakemake workflow, on phage lambda."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from genomes import needs
from harness import DATA, PROGRAM, SANITIZED, ProgramTest

READS = Path("/usr/share/doc/bowtie2/examples/reads")
SNAKEFILE = DATA.parent.parent / "workflows/Snakefile"


@needs("snakemake", "multiqc", "samtools", READS)
@unittest.skipIf(SANITIZED, "it needs a quick build")
class Workflow(ProgramTest):
    def snakemake(self, *settings):
        command = [
            "snakemake",
            "-s",
            SNAKEFILE,
            "--cores",
            "2",
            "--config",
            "samples=sheet.csv",
            f"reference={DATA}/lambda.fa",
            *settings,
        ]
        path = f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"
        return subprocess.run(
            command, env={**os.environ, "PATH": path}, capture_output=True, text=True
        )

    def test_samples_become_sorted_bam_files_and_a_report(self):
        shutil.copy(READS / "reads_1.fq.gz", "my $reads 1.gz")
        sheet = "\ufeffsep=,\r\nSample,fastq_1,fastq_2,note\r\n"
        sheet += f"pair,my $reads 1.gz,{READS}/reads_2.fq.gz,trimmed from raw.fq\r\n,,\r\n"
        sheet += 'pair.sorted,my $reads 1.gz\r\npair.sorted, "my $reads 1.gz",NA\r\n'
        Path("sheet.csv").write_bytes(
            sheet.encode() + b"pair.sorted,my $reads 1.gz,,5 \xc2\xb5l\r\n"
        )
        result = self.snakemake()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("pair.sorted has the reads of my $reads 1.gz 3 times", result.stderr)
        for sample, reads in ("pair", 20000), ("pair.sorted", 30000):
            counts = subprocess.check_output(
                ["samtools", "idxstats", f"results/{sample}.bam"]
            ).split()
            self.assertEqual(int(counts[2]) + int(counts[3]) + int(counts[7]), reads)
            self.assertGreater(int(counts[2]), 0.93 * reads)
        self.assertRegex(
            Path("results/multiqc_data/multiqc_bowtie2.txt").read_text(), r"pair\t10000"
        )
        self.assertRegex(
            Path("results/multiqc_data/multiqc_picard_dups.txt").read_text(),
            r"(?s)\npair\t.*\npair.sorted\t",
        )

    def test_mem_takes_all_lanes_and_the_alt_contigs(self):
        shutil.copy(DATA / "lambda.fa", "ref.fa")
        Path("ref.fa.alt").write_text(Path("ref.fa").read_text().split()[0][1:])
        lanes = f"a,{READS}/reads_1.fq.gz\na,{READS}/reads_1.fq.gz,{READS}/reads_2.fq.gz\n"
        Path("sheet.csv").write_text("sample,fastq_1,fastq_2\n" + lanes)
        result = self.snakemake("reference=ref.fa", "aligner=mem", "--until", "align")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("read 1 ALT contigs", Path("results/logs/a.log").read_text())
        count = ["samtools", "view", "-c", "-F", "0x800", "-r", "a", "results/a.bam"]
        self.assertEqual(int(subprocess.check_output(count)), 30000)

    def test_a_wrong_sheet_is_named(self):
        for sheet, message in [
            (None, "no sample sheet at /.*sheet.csv"),
            ("sample\tfastq_1\nno good\tx\n", "sheet.csv: .*needs a sample"),
            ("sample,fastq_1,read2\nA,a.fq,b.fq.gz\n", "sheet.csv: b.fq.gz stands under neither"),
            ("sample,fastq_1\nA,a,b\n", "sheet.csv: .*more cells than the header"),
            ("#sample,fastq_1\nA,a\nB,b\n", "sheet.csv: .*start with # are skipped"),
            ("sample,fastq_1\nA,\xb5.fq\n", "sheet.csv: it is not CSV in UTF-8"),
            (
                'sample,fastq_1,note\nA,a.fq,"5 inch\nB,b.fq,\n',
                "sheet.csv: .*a quote is not closed",
            ),
        ]:
            if sheet:
                Path("sheet.csv").write_bytes(sheet.encode("latin-1"))
            result = self.snakemake()
            self.assertRegex(result.stdout + result.stderr, message)


if __name__ == "__main__":
    unittest.main()
