// Uses every public C++ name, so that the build fails if one goes or changes its shape. Lines are
// added, and never removed. Nothing here runs.
#include <cstdlib>

#include "warpwheel/warpwheel.hpp"

namespace warpwheel::test {

template <class T>
T& any() {
  std::abort();
}

template <class... T>
void use(const T&... /*values*/) {}

// The designators pin the fields' names and their order.
void use_every_name() {
  const IndexSpan span(any<std::vector<std::uint32_t>>());
  use(span.size(), span.empty(), span.narrow(), span.wide(), span.bytes());
  use(ConstIndexSpan(any<const std::vector<std::uint64_t>>()));
  use(SymbolSpan(any<std::vector<std::uint8_t>>()), SymbolSpan(any<std::vector<std::uint16_t>>()),
      SymbolSpan(any<std::vector<std::uint32_t>>()));

  use(&Team::rank, &Team::size, &Team::local_rank, &Team::local_size, &Team::traffic);
  use(Team::Traffic{.sent_bytes = {}, .received_bytes = {}, .seconds = {}});
  Team::alone();
  any<Team>().broadcast(any<std::span<std::byte>>(), any<unsigned int>());
  any<Team>().pass(any<std::span<std::byte>>(), any<unsigned int>(), any<unsigned int>());
  any<Team>().is_alone();
  any<Team>().leads();
  share_of_cores(any<Team&>());

  use(max_text_length);
  version();
  use(Device{.kind = {}, .index = {}});
  use(Device::Kind::automatic, Device::Kind::cpu, Device::Kind::cuda);
  Device::parse(any<std::string_view>());
  Device::from_environment();
  any<Device>().name();
  any<Device>().operator==(any<Device>());
  parse_size(any<std::string_view>());
  use(Progress{.stage = {}, .fraction = {}});
  use(Options{
      .device = {}, .threads = {}, .memory = {}, .on_progress = {}, .on_warning = {}, .team = {}});
  use(InterruptCheck(any<void (*)()>()));
  use(Stats{.device = {},
            .threads = {},
            .length = {},
            .storage_bytes = {},
            .spilled_bytes = {},
            .stages = {},
            .checksums = {}});
  use(Stats::Stage{.name = {}, .seconds = {}});
  use(Stats::Checksum{.stage = {}, .value = {}});
  use(DeviceInfo{.device = {},
                 .description = {},
                 .total_bytes = {},
                 .free_bytes = {},
                 .max_length = {},
                 .full_speed_length = {},
                 .problem = {}});
  list_devices(any<Options>());

  use(max_read_length);
  use(max_alignments);
  use(LengthFunction{.shape = {}, .constant = {}, .factor = {}});
  use(LengthFunction::Shape::constant, LengthFunction::Shape::linear,
      LengthFunction::Shape::square_root, LengthFunction::Shape::logarithm);
  LengthFunction::parse(any<std::string_view>());
  any<LengthFunction>().operator()(any<std::uint32_t>());
  use(GapPenalty{.open = {}, .extend = {}});
  use(AlignScores{.local = {},
                  .match_bonus = {},
                  .most_mismatch = {},
                  .least_mismatch = {},
                  .ignores_qualities = {},
                  .n_penalty = {},
                  .deletion = {},
                  .insertion = {},
                  .gap_barrier = {},
                  .min_score = {},
                  .n_ceiling = {}});
  use(AlignPairing{.orientation = {},
                   .min_fragment = {},
                   .max_fragment = {},
                   .dovetail = {},
                   .overlap = {},
                   .contain = {},
                   .discordant = {},
                   .mixed = {}});
  use(AlignPairing::Orientation::fr, AlignPairing::Orientation::rf, AlignPairing::Orientation::ff);
  use(AlignEffort{.preset = {},
                  .tries = {},
                  .reseeds = {},
                  .seed_length = {},
                  .seed_interval = {},
                  .seed_mismatches = {},
                  .padding = {},
                  .exact_upfront = {},
                  .one_mismatch_upfront = {}});
  use(AlignEffort::Preset::very_fast, AlignEffort::Preset::fast, AlignEffort::Preset::sensitive,
      AlignEffort::Preset::very_sensitive);
  use(AlignOptions{
      .scores = {}, .pairing = {}, .effort = {}, .forward = {}, .reverse = {}, .alignments = {}});
  use(MemScores{.match = {},
                .mismatch = {},
                .deletion_open = {},
                .insertion_open = {},
                .deletion_extend = {},
                .insertion_extend = {},
                .clip5 = {},
                .clip3 = {},
                .unpaired = {},
                .z_drop = {},
                .min_score = {}});
  use(InsertSizes{.mean = {}, .deviation = {}, .most = {}, .least = {}});
  use(MemOptions{.scores = MemScores::scaled(any<std::uint32_t>()),
                 .seed_length = {},
                 .longest_gap = {},
                 .repeat_copies = {},
                 .rescues = {},
                 .pairs = {},
                 .reports_all = {},
                 .five_prime_primary = {},
                 .keeps_part_qualities = {},
                 .soft_clips = {},
                 .parts_are_secondary = {},
                 .listed_hits = {},
                 .listed_alt_hits = {},
                 .insert_sizes = {},
                 .alt_contigs = {},
                 .reads_alt_file = {},
                 .reference_comments = {}});
  use(any<AlignOptions>().mem, any<ReadSource>().pairs_by_name, any<SamOptions>().header_lines,
      any<AlignFileOptions>().on_log, SamRecord::supplementary);
  use(any<ReadDecoder>());
  use(ReadSource{
      .path = {}, .mates_path = {}, .format = {}, .interleaved = {}, .make_decoder = {}});
  use(ReadSource::Format::sequences, ReadSource::Format::raw, ReadSource::Format::tab5,
      ReadSource::Format::tab6, ReadSource::Format::given);
  use(ReadOptions{.phred64 = {},
                  .skip = {},
                  .most = {},
                  .trim5 = {},
                  .trim3 = {},
                  .trim_to = {},
                  .trims_to_from_5 = {},
                  .phred33 = {},
                  .solexa = {},
                  .integer_qualities = {}});
  use(SamOptions{.header = {},
                 .sequence_lines = {},
                 .unaligned = {},
                 .secondary_sequences = {},
                 .match_operators = {},
                 .whole_names = {},
                 .appends_comments = {},
                 .lengths_count_clips = {},
                 .read_group = {},
                 .read_group_fields = {},
                 .command_line = {}});
  use(SequencingRead{.name = {}, .letters = {}, .qualities = {}});
  load_reads(any<std::string>(), any<std::function<void(std::span<const SequencingRead>)>>(),
             any<Options>(), any<ReadOptions>());
  use(Aligner(any<Index>(), any<AlignOptions>(), any<SamOptions>(), any<Options>()));
  use(Aligner(std::move(any<Aligner>())));
  any<Aligner>().operator=(std::move(any<Aligner>()));
  any<Aligner>().header();
  any<Aligner>().align(any<std::span<const SequencingRead>>(),
                       any<std::span<const SequencingRead>>());
  any<Aligner>().for_each_record(any<std::span<const SequencingRead>>(),
                                 any<std::span<const SequencingRead>>(),
                                 any<std::function<void(const SamRecord&)>>());
  use(SamTag{.name = {}, .type = {}, .number = {}, .text = {}});
  use(SamPlace{.sequence = {}, .name = {}, .position = {}});
  use(SamRecord{.name = SamRecord::cigar_letters,
                .flags = SamRecord::paired | SamRecord::proper | SamRecord::unaligned |
                         SamRecord::mate_unaligned | SamRecord::reverse | SamRecord::mate_reverse |
                         SamRecord::first_mate | SamRecord::second_mate | SamRecord::secondary |
                         SamRecord::duplicate,
                .place = {},
                .mapping_quality = {},
                .cigar = {},
                .mate_place = {},
                .template_length = {},
                .letters = {},
                .qualities = {},
                .tags = {},
                .comment = {}});
  use(AlignSorting{.sorts = {},
                   .marks_duplicates = {},
                   .metrics_output = {},
                   .optical_distance = {},
                   .memory = least_sort_memory,
                   .temporary_folder = {}});
  any<Aligner>().stats();
  use(ReadCopy{.path = {}, .gzip = {}});
  any<SamEncoder>().needs_digests();
  any<SamEncoder>().digest(any<std::function<std::string_view()>>());
  any<SamEncoder>().takes_bam();
  any<SamEncoder>().write_header(any<std::string_view>());
  any<SamEncoder>().encode(any<std::string_view>());
  any<SamEncoder>().write(any<std::span<const std::uint8_t>>());
  any<SamEncoder>().finish();
  use(AlignFileOptions{.aligning = {},
                       .reading = {},
                       .sam = {},
                       .unaligned = {},
                       .aligned = {},
                       .not_concordant = {},
                       .concordant = {},
                       .checksums = {},
                       .make_encoder = {},
                       .on_summary = {},
                       .metrics_output = {},
                       .sorting = {}});
  align_file(any<Index>(), any<std::vector<ReadSource>>(), any<std::string>(),
             any<AlignFileOptions>(), any<Options>());
  align_file(any<std::string>(), any<std::vector<ReadSource>>(), any<std::string>(),
             any<AlignFileOptions>(), any<Options>());

  use(any<Error>());
  use(any<InvalidArgument>());
  use(any<InvalidData>());
  use(any<OutOfMemory>());
  use(any<DeviceError>());
  use(any<FileError>());

  use(any<IndexSpan>());
  use(any<ConstIndexSpan>());
  use(BitOrder::high_first, BitOrder::low_first);
  use(SymbolSpan());
  use(SymbolSpan(any<const std::uint8_t*>(), any<std::size_t>()));
  SymbolSpan::packed(any<std::span<const std::uint8_t>>(), any<std::size_t>(), any<unsigned int>(),
                     any<BitOrder>());
  any<SymbolSpan>().size();
  any<SymbolSpan>().empty();
  any<SymbolSpan>().bits();
  any<SymbolSpan>().order();
  any<SymbolSpan>().bytes();
  use(NamedSequence{.name = {}, .letters = {}});

  use(max_mismatches);
  use(max_sample_step);
  use(IndexOptions{.text = {}, .sample_step = {}});
  use(Patterns{.letters = {}, .offsets = {}});
  any<Patterns>().size();
  use(max_expansions);
  use(SearchOptions{.forward_only = {}, .mismatches = {}, .max_hits = {}});
  use(RowRange{.begin = {}, .end = {}});
  any<RowRange>().operator==(any<RowRange>());
  use(Place{.record = {}, .offset = {}});
  any<Place>().operator==(any<Place>());
  use(Hit{.pattern = {}, .record = {}, .offset = {}, .reverse = {}, .mismatches = {}});
  any<Hit>().operator==(any<Hit>());
  Index::build(any<std::span<const NamedSequence>>(), any<IndexOptions>(), any<Options>());
  Index::load(any<std::string>(), any<Options>());
  any<Index>().save(any<std::string>());
  use(Index(std::move(any<Index>())));
  any<Index>().operator=(std::move(any<Index>()));
  any<Index>().is_text();
  any<Index>().sample_step();
  any<Index>().records();
  any<Index>().name(any<std::uint64_t>());
  any<Index>().length(any<std::uint64_t>());
  any<Index>().extract(any<Place>(), any<std::uint64_t>());
  any<Index>().set_device(any<Device>());
  any<Index>().count(any<Patterns>(), any<std::span<std::uint64_t>>(), any<SearchOptions>());
  any<Index>().find_rows(any<Patterns>(), any<std::span<RowRange>>());
  any<Index>().find_positions(any<std::span<const std::uint64_t>>(),
                              any<std::span<std::uint64_t>>());
  any<Index>().place_of(any<std::uint64_t>());
  any<Index>().locate(any<Patterns>(), any<SearchOptions>(),
                      any<std::function<void(std::span<const Hit>)>>());
  any<Index>().locate(any<Patterns>(), any<SearchOptions>());
  any<Index>().stats();

  use(MatchMode::all, MatchMode::unique_in_reference, MatchMode::unique);
  use(Strands::forward, Strands::reverse, Strands::both);
  use(MatchOptions{.mode = {}, .min_length = {}, .strands = {}, .only_acgt = {}});
  use(Match{.query = {},
            .query_offset = {},
            .reference = {},
            .reference_offset = {},
            .length = {},
            .reverse = {}});
  any<Match>().operator==(any<Match>());
  use(Matcher(any<std::span<const NamedSequence>>(), any<MatchOptions>(), any<Options>()));
  use(Matcher(std::move(any<Matcher>())));
  any<Matcher>().operator=(std::move(any<Matcher>()));
  any<Matcher>().find(any<std::span<const NamedSequence>>(),
                      any<std::function<void(std::span<const Match>)>>());
  any<Matcher>().stats();

  use(max_set_strings);
  use(SetOrder::input, SetOrder::rlo, SetOrder::rclo);
  use(SetAlphabet::dna, SetAlphabet::bytes);
  use(SetForm{.alphabet = {}, .order = {}, .both_strands = {}, .end_marker = {}});
  use(StringSet{.symbols = {}, .offsets = {}, .form = {}});
  any<StringSet>().strings();
  any<StringSet>().rows();
  use(SetEnd{.row = {}, .string = {}});
  any<SetEnd>().operator==(any<SetEnd>());
  use(SetExtras{.ends = {}, .strings = {}, .offsets = {}});

  use(Form::plain, Form::cyclic);
  use(Workload{.max_length = {}, .form = {}, .lcp = {}, .inverse_only = {}});
  Workload::of(any<StringSet>());
  use(SuffixArrayExtras{.inverse = {}, .lcp = {}, .form = {}});
  use(BwtExtras{.suffix_array = {}, .samples = {}, .sample_step = {}, .form = {}});
  use(any<Writer>());
  use(SuffixArrayStreams{.positions = {}, .lcp = {}, .width = {}, .inverse = {}, .form = {}});
  use(Sorter(any<std::uint64_t>(), any<Options>()));
  use(Sorter(any<Workload>(), any<Options>()));
  use(Sorter(std::move(any<Sorter>())));
  any<Sorter>().operator=(std::move(any<Sorter>()));
  Sorter::storage_bytes(any<std::uint64_t>());
  Sorter::least_memory(any<Workload>(), any<Device::Kind>());
  any<Sorter>().suffix_array(any<SymbolSpan>(), any<IndexSpan>(), any<SuffixArrayExtras>());
  any<Sorter>().stream_suffix_array(any<SymbolSpan>(), any<SuffixArrayStreams>());
  any<Sorter>().bwt(any<SymbolSpan>(), any<std::span<std::uint8_t>>(), any<BwtExtras>());
  any<Sorter>().stream_bwt(any<SymbolSpan>(), any<Writer>(), any<Form>());
  any<Sorter>().unbwt(any<std::span<const std::uint8_t>>(), any<std::span<std::uint8_t>>(),
                      any<std::uint64_t>(), any<Form>());
  any<Sorter>().bwt_blocks(any<std::span<const std::uint8_t>>(),
                           any<std::span<const std::uint64_t>>(), any<std::span<std::uint8_t>>(),
                           any<std::span<std::uint64_t>>(), any<Form>());
  any<Sorter>().unbwt_blocks(any<std::span<const std::uint8_t>>(),
                             any<std::span<const std::uint64_t>>(), any<std::span<std::uint8_t>>(),
                             any<std::span<const std::uint64_t>>(), any<Form>());
  any<Sorter>().set_bwt(any<StringSet>(), any<std::span<std::uint8_t>>(), any<SetExtras>());
  any<Sorter>().stream_set_bwt(any<StringSet>(), any<Writer>(), any<SetExtras>());
  any<Sorter>().recover_set(any<std::span<const std::uint8_t>>(), any<std::span<const SetEnd>>(),
                            any<std::span<std::uint8_t>>(), any<SetForm>());
  any<Sorter>().max_length();
  any<Sorter>().device();
  any<Sorter>().stats();
  find_suffix_array_fault(any<std::span<const std::uint8_t>>(), any<ConstIndexSpan>(),
                          any<Options>(), any<Stats*>());

  use(SuffixArrayFileOptions{.width = {},
                             .symbol_bits = {},
                             .form = {},
                             .inverse_output = {},
                             .lcp_output = {},
                             .fasta = {},
                             .tokens = {}});
  suffix_array_file(any<std::string>(), any<std::string>(), any<SuffixArrayFileOptions>(),
                    any<Options>());
  use(BwtFileOptions{.raw = {}, .form = {}, .block_size = {}, .on_primaries = {}, .fasta = {}});
  bwt_file(any<std::string>(), any<std::string>(), any<BwtFileOptions>(), any<Options>());
  use(UnbwtFileOptions{.raw_primary = {}, .form = {}, .block_size = {}, .primaries_input = {}});
  unbwt_file(any<std::string>(), any<std::string>(), any<UnbwtFileOptions>(), any<Options>());
  use(SetBwtFileOptions{
      .fmd = {}, .order = {}, .both_strands = {}, .lines = {}, .ends_output = {}});
  set_bwt_file(any<std::vector<std::string>>(), any<std::string>(), any<SetBwtFileOptions>(),
               any<Options>());
  use(Bowtie2IndexOptions{
      .large = {}, .offrate = {}, .ftab_chars = {}, .writes_ranks = {}, .writes_reference = {}});
  use(Bowtie2IndexOptions::max_offrate);
  use(Bowtie2IndexOptions::max_ftab_chars);
  use(IndexFileOptions{.native = {},
                       .bwa = {},
                       .bwa_mem2 = {},
                       .bowtie2 = {},
                       .native_options = {},
                       .bowtie2_options = {}});
  index_file(any<std::vector<std::string>>(), any<std::string>(), any<IndexFileOptions>(),
             any<Options>());
  use(SearchFileOptions{.search = {}, .sequences = {}});
  count_file(any<std::string>(), any<std::string>(), any<std::string>(), any<SearchFileOptions>(),
             any<Options>());
  locate_file(any<std::string>(), any<std::string>(), any<std::string>(), any<SearchFileOptions>(),
              any<Options>());
  use(MatchLayout{.forward_positions = {},
                  .matched_text = {},
                  .four_columns = {},
                  .query_lengths = {},
                  .paf = {}});
  use(MummerFileOptions{.matching = {}, .layout = {}, .plot_output = {}, .times_output = {}});
  mummer_file(any<std::string>(), any<std::vector<std::string>>(), any<std::string>(),
              any<MummerFileOptions>(), any<Options>());
  use(NucmerOptions{.mode = {},
                    .strands = {},
                    .min_match = {},
                    .max_gap = {},
                    .diagonal_difference = {},
                    .diagonal_factor = {},
                    .min_cluster = {},
                    .break_length = {},
                    .min_alignment = {},
                    .extend = {},
                    .optimize = {},
                    .simplify = {}});
  use(NucmerOptions::max_break_length);
  use(AlignmentGap{.reference_offset = {}, .query_offset = {}, .length = {}});
  use(GenomeAlignment{.query = {},
                      .query_begin = {},
                      .query_end = {},
                      .reference = {},
                      .reference_begin = {},
                      .reference_end = {},
                      .reverse = {},
                      .columns = {},
                      .errors = {},
                      .equal_unknown = {},
                      .gaps = {}}
          .cigar());
  use(GenomeAligner(any<std::span<const NamedSequence>>(), any<NucmerOptions>(), any<Options>()));
  use(any<GenomeAligner>().align(any<std::span<const NamedSequence>>()),
      any<GenomeAligner>().stats());
  use(NucmerFileOptions{.aligning = {},
                        .paf_output = {},
                        .eqx = {},
                        .coords_output = {},
                        .plot_output = {},
                        .on_summary = {}});
  nucmer_file(any<std::string>(), any<std::string>(), any<std::string>(), any<NucmerFileOptions>(),
              any<Options>());
  check_suffix_array_file(any<std::string>(), any<std::string>(), any<Options>(), any<bool>());
  use(SequenceRules::native, SequenceRules::peers, SequenceRules::set_bwt);
  read_sequences(any<std::string>(), any<std::function<void(std::span<const NamedSequence>)>>(),
                 any<Options>(), any<SequenceRules>());
  remove_unfinished_outputs();
  write_file(any<std::string>(), any<std::function<std::string()>>());

  use(max_window_length, least_repeat_memory, Keep::first, Keep::none);
  use(RepeatOptions{.min_length = {}, .keep = {}, .temporary_folder = {}});
  use(DocumentList{.bytes = {}, .offsets = {}});
  use(RepeatedRange{.document = {}, .begin = {}, .end = {}});
  repeated_ranges(any<DocumentList>(), any<RepeatOptions>(), any<DocumentList>(), any<Options>());
  use(DedupFileOptions{.repeats = {}, .against = {}, .field = {}});
  use(dedup_files(any<std::vector<std::string>>(), any<std::string>(), any<DedupFileOptions>(),
                  any<Options>())
          .deduplication);
  use(Stats::Passage{.count = {}, .text = {}});
  use(Stats::Deduplication{.documents_before = {},
                           .documents_after = {},
                           .bytes_before = {},
                           .bytes_after = {},
                           .passages = {}});
  repeated_ranges_file(any<std::string>(), any<std::string>(), any<DedupFileOptions>(),
                       any<Options>());
  use(NgramIndexOptions{.shard_size = {}, .field = {}, .metadata = {}});
  ngram_index_files(any<std::vector<std::string>>(), any<std::string>(), any<NgramIndexOptions>(),
                    any<Options>());
  ngram_table_files(any<std::string>(), any<unsigned>(), any<Options>());

  use(SorterPool(any<std::uint64_t>()));
  any<SorterPool>().use(any<Workload>(), any<Options>(), any<std::function<void(Sorter&)>>());
  any<SorterPool>().clear();
}

}  // namespace warpwheel::test
