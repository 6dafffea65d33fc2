"""The search on references that are hard for it: beside bowtie2, and with planted answers."""

import itertools
import random
import resource
import unittest
from pathlib import Path

import panels
from genomes import fastq, mutated, needs, peer, random_bases, reverse_complement, write_fasta
from harness import HAS_GPU, SANITIZED, ProgramTest
from panels import named, substituted
from sam import Scores, records_of

DEVICE = ["--device", "cuda" if HAS_GPU else "cpu"]
UNALIGNED = -(10**9)


def by_read(records):
    return [list(own) for _, own in itertools.groupby(records, lambda record: record.name)]


def score_of(record):
    return record.tags.get("AS", UNALIGNED)


class SearchTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.rng = random.Random(1)

    def align(self, reads, *flags):
        """Of reads whose bases all have the highest quality."""
        Path("reads").write_text("\n".join(reads))
        return records_of(self.succeeds("align", "-x", "ref.fa", "-r", "reads", *flags, *DEVICE))

    def align_pairs(self, fragments, *flags, length=100):
        Path("m1").write_text("\n".join(f[:length] for f in fragments))
        Path("m2").write_text("\n".join(reverse_complement(f[-length:]) for f in fragments))
        arguments = ["-x", "ref.fa", "-r", "-1", "m1", "-2", "m2", *flags, *DEVICE]
        records = records_of(self.succeeds("align", *arguments))
        return list(zip(records[::2], records[1::2]))


@needs("bowtie2", "bowtie2-build")
class BesideBowtie2(SearchTest):
    def compare(self, model, lengths, count):
        reference, fragments = model(self.rng, count // (10 if SANITIZED else 1), lengths)
        write_fasta("ref.fa", reference)
        reads = [mutated(self.rng, f, self.rng.choice([0, 0.01, 0.03]), 0.0005) for f in fragments]
        Path("reads").write_text(fastq(self.rng, reads))
        peer("bowtie2-build", "ref.fa", "x")
        for mode in ["--end-to-end", "--local"]:
            with self.subTest(mode):
                both = self.both(mode)
                self.assertGreater(len(both), len(reads) // 2)
                lower = sum(score_of(a[0]) < score_of(b[0]) for a, b in both)
                self.assertLessEqual(lower, 0.002 * len(both))
                too_sure = sum(
                    a[0].quality >= 30 and b[0].tags.get("XS") == score_of(b[0]) for a, b in both
                )
                self.assertLessEqual(too_sure, 0.002 * len(both))
                both = self.both(mode, "-k", 10, "-u", len(reads) // 2)
                fewer = sum(len(a) < len(b) or not a[0].is_aligned for a, b in both)
                self.assertLessEqual(fewer, 0.01 * len(both))

    def both(self, *flags):
        """Our records and bowtie2's, for each read that it aligns."""
        arguments = ["-x", "x", "-U", "reads", *flags]
        ours = by_read(records_of(self.succeeds("align", *arguments, *DEVICE)))
        theirs = by_read(records_of(peer("bowtie2", *arguments, "-p", 2, "--reorder")))
        self.assertEqual(len(ours), len(theirs))
        return [(a, b) for a, b in zip(ours, theirs) if b[0].is_aligned]

    def test_allele_panels(self):
        self.compare(panels.allele_panels, [50, 100, 150, 250], 1500)

    def test_panels_of_insertions_and_deletions(self):
        self.compare(panels.indel_panels, [100, 150, 250], 1500)

    def test_amplicons_with_gaps(self):
        self.compare(panels.gapped_amplicons, [150, 250, 300], 1000)

    def test_small_contigs(self):
        self.compare(panels.small_contigs, [50, 100, 150], 3000)

    def test_short_reads(self):
        self.compare(panels.small_rnas, range(18, 31), 3000)


class Panels(SearchTest):
    def test_alleles_that_differ_near_both_ends_are_seen(self):
        reference, reads = [], []
        for copies in [3, 12, 40, 300]:
            gene = random_bases(self.rng, 160)
            own = substituted(self.rng, gene, [self.rng.randrange(15), self.rng.randrange(85, 100)])
            reference += [own] + [gene[:100] + random_bases(self.rng, 60) for _ in range(copies)]
            reads += [own[:100], reverse_complement(own[:100])]
        write_fasta("ref.fa", named(reference))
        found = {(r.quality, r.tags["AS"], r.tags.get("XS")) for r in self.align(reads)}
        self.assertEqual(found, {(30, 0, -12)})
        counts = [len(own) for own in by_read(self.align(reads, "-k", 10))]
        self.assertEqual(counts, [4, 4] + [10] * 6)

    def test_a_pair_finds_the_allele_that_fits_both_mates(self):
        alleles = panels.recombined_alleles_of(self.rng, random_bases(self.rng, 600), 400)
        write_fasta("ref.fa", named(alleles))
        fragments = [panels.piece_of(self.rng, self.rng.choice(alleles), 400) for _ in range(300)]
        scores = [score_of(a) + score_of(b) for a, b in self.align_pairs(fragments)]
        self.assertEqual(set(scores), {0})

    def test_an_exact_match_is_found_whatever_the_seeds(self):
        parts = [[random_bases(self.rng, 300) for _ in range(2)] for _ in range(2)]
        middle = random_bases(self.rng, 300)
        (a, b), (c, d) = parts
        write_fasta("ref.fa", named([a + middle + d, b + middle + c] * 400 + [a + middle + c]))
        (record,) = self.align([a + middle + c])
        self.assertEqual((record.contig, score_of(record)), ("s800", 0))


class Gaps(SearchTest):
    def test_any_gap_that_the_least_score_allows_is_crossed(self):
        genome = random_bases(self.rng, 5000)
        write_fasta("ref.fa", {"g": genome})
        reads, planted = [], []
        for length in [100, 300, 1000]:
            longest = (length * 6 // 10 - 5) // 3
            for gap in [longest] + [self.rng.randint(16, longest) for _ in range(9)]:
                start = self.rng.randrange(3000)
                at = start + self.rng.randrange(length // 4, length // 2)
                for rest in [genome[at + gap :], random_bases(self.rng, gap) + genome[at:]]:
                    reads.append((genome[start:at] + rest)[:length])
                    planted.append((length, -5 - 3 * gap))
        for flags, scores in [([], Scores()), (["--local"], Scores(2))]:
            for record, (length, cost) in zip(self.align(reads, *flags), planted):
                inserted = (-cost - 5) // 3
                self.assertGreaterEqual(score_of(record), scores.match * (length - inserted) + cost)
                tags = record.recomputed_tags({"g": genome}, scores)
                self.assertEqual(tags["AS"], score_of(record))

    def test_a_long_read_widens_its_band_for_a_gap_among_substitutions(self):
        genome = random_bases(self.rng, 4000)
        write_fasta("ref.fa", {"g": genome})
        reads, costs = [], []
        for _ in range(20):
            gap, at = self.rng.randint(16, 198), self.rng.randrange(400, 2600)
            for rest in [genome[at + gap :], random_bases(self.rng, gap) + genome[at:]]:
                read = (genome[:at] + rest)[:3200]
                reads.append(substituted(self.rng, read, self.rng.sample(range(3200), 96)))
                costs.append((gap, 5 + 3 * gap))
        for flags, match in [([], 0), (["--local"], 2)]:
            for record, (gap, cost) in zip(self.align(reads, *flags), costs):
                planted = match * (3200 - gap - 96) - 6 * 96 - cost
                self.assertGreaterEqual(score_of(record), planted, flags)

    def seconds_to_align(self, mode):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        sam = self.succeeds(
            "align", "-x", "ref.fa", "-r", "reads", mode, "--device", "cpu", "-p", 1
        )
        self.assertTrue(all(record.is_aligned for record in records_of(sam)))
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    @unittest.skipIf(SANITIZED, "a sanitizer distorts times")
    def test_a_long_read_costs_in_step_with_its_length(self):
        genome = random_bases(self.rng, 200000)
        write_fasta("ref.fa", {"g": genome})
        for mode in ["--end-to-end", "--local"]:
            seconds = []
            for length, count in [(6500, 200), (65000, 20)]:
                pieces = (panels.piece_of(self.rng, genome, length) for _ in range(count))
                changed = range(length), length * 3 // 100
                reads = [substituted(self.rng, p, self.rng.sample(*changed)) for p in pieces]
                Path("reads").write_text("\n".join(reads))
                seconds.append(min(self.seconds_to_align(mode) for _ in range(3)))
            # A quadratic cost would give ten times.
            self.assertLess(seconds[1], 3 * seconds[0], mode)


class Edges(SearchTest):
    def test_a_read_across_two_records_has_an_alignment_in_each(self):
        whole = random_bases(self.rng, 1000)
        for lost in [0, 1, 2]:
            write_fasta("ref.fa", {"left": whole[:500], "right": whole[500 + lost :]})
            lefts = range(31, 68)
            records = self.align([whole[500 - left :][:100] for left in lefts], "--local")
            for record, left in zip(records, lefts):
                sides = sorted([2 * left, 2 * (100 - left - lost)], reverse=True)
                self.assertEqual([record.tags["AS"], record.tags.get("XS")], sides)

    def test_a_mate_that_runs_into_the_next_record_is_clipped(self):
        whole = random_bases(self.rng, 1000)
        write_fasta("ref.fa", {"left": whole[:500], "right": whole[501:]})
        ((first, second),) = self.align_pairs([whole[300:565]], "--local")
        self.assertEqual((first.flag, second.contig, second.cigar), (99, "left", "35M65S"))


class Reports(SearchTest):
    def test_without_mixed_pairs_xs_comes_from_the_second_best_pair(self):
        fragments = [random_bases(self.rng, 300) for _ in range(3)]
        lone, both, crossed = fragments
        copies = [lone[:100], both]
        copies += [substituted(self.rng, crossed, places) for places in ([50], [230, 270])]
        write_fasta("ref.fa", named(fragments + copies))
        for flags, right in [
            ([], [(0, None), (0, 0), (0, 0)]),
            (["--no-mixed"], [(None, None), (0, 0), (-6, 0)]),
            (["--no-mixed", "-k", 3], [(None, None), (0, 0), (0, 0)]),
        ]:
            pairs = [p for p in self.align_pairs(fragments, *flags) if not p[0].flag & 256]
            self.assertEqual([(a.tags.get("XS"), b.tags.get("XS")) for a, b in pairs], right, flags)

    def test_all_alignments_are_reported_at_any_thread_count(self):
        read, other, copies = random_bases(self.rng, 40), random_bases(self.rng, 40), 25000
        units = (substituted(self.rng, read, [i % 40] * (i % 2)) + "N" * 10 for i in range(copies))
        write_fasta("ref.fa", {"g": "".join(units), "other": other})
        results = []
        for flags in [["-p", 1], ["-p", 3, "--memory", "16M"]]:
            before, own, after = by_read(self.align([other, read, other], "-a", *flags))
            self.assertEqual((len(before), len(after)), (1, 1))
            self.assertEqual(sorted(r.position for r in own), list(range(1, 50 * copies, 50)))
            self.assertEqual([score_of(r) for r in own], [0] * (copies // 2) + [-6] * (copies // 2))
            results.append([r.fields for r in own])
        self.assertTrue(results[0] == results[1])

    def test_all_variants_of_a_short_read_are_reported(self):
        read = random_bases(self.rng, 22)
        variants = {read[:at] + base + read[at + 1 :] for at in range(22) for base in "ACGT"}
        write_fasta("ref.fa", named(sorted(variants)))
        self.assertEqual(len(self.align([read], "-a")), len(variants))

    def test_a_whole_read_as_the_only_seed_matches_exactly(self):
        genes = [random_bases(self.rng, length) for length in range(18, 29)]
        write_fasta("ref.fa", named(genes))
        variants = [substituted(self.rng, g, [at]) for g in genes for at in range(len(g))]
        for flags, aligns_variants in [
            ("", True),
            ("--no-exact-upfront", True),
            ("--no-1mm-upfront", False),
            ("--no-1mm-upfront --no-exact-upfront", False),
            ("--no-1mm-upfront -N 1", True),
        ]:
            records = self.align(genes + variants, "-L", 28, *flags.split())
            right = [True] * len(genes) + [aligns_variants] * len(variants)
            self.assertEqual([record.is_aligned for record in records], right, flags)

    def test_a_local_least_score_may_be_a_share_of_the_length(self):
        genome = random_bases(self.rng, 500)
        write_fasta("ref.fa", {"g": genome})
        reads = [substituted(self.rng, genome[:200], places) for places in ([9, 99], [9, 99, 150])]
        flags = "--local --ma 1 --mp 0,0 --score-min".split()
        self.assertEqual(
            [r.is_aligned for r in self.align(reads, *flags, "L,0,0.99")], [True, False]
        )
        self.fails("--score-min", "align", "-x", "ref.fa", "-r", "reads", *flags, "G,0,5")


if __name__ == "__main__":
    unittest.main()
