cmake_minimum_required(VERSION 3.22)
project(warpwheel VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Suffix arrays and the Burrows-Wheeler transform on the GPU and the CPU")

option(WARPWHEEL_CUDA "Build the CUDA back end if there is a toolkit" ON)
option(WARPWHEEL_LOCAL_GPUS "Compile for this machine's GPUs alone, which is quicker" OFF)
option(WARPWHEEL_PROGRAM "Build the warpwheel program" ${PROJECT_IS_TOP_LEVEL})
option(WARPWHEEL_HTSLIB "Let the program read BAM and write CRAM" ON)
option(WARPWHEEL_MPI "Let the program run under mpirun, if there is an MPI" ON)
option(WARPWHEEL_C_LIBRARIES "Build the C interface and the drop-in libraries" ON)
option(WARPWHEEL_PYTHON "Build the Python extension; needs nanobind" OFF)
option(WARPWHEEL_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(WARPWHEEL_TESTS "Build the tests" OFF)
option(WARPWHEEL_FUZZERS "Link the fuzzers with libFuzzer; needs clang and the tests" OFF)
option(WARPWHEEL_BENCHMARKS "Build the benchmark" OFF)
option(WARPWHEEL_WERROR "Treat warnings as errors" OFF)
set(WARPWHEEL_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "warpwheel runs on Linux only")
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(CMAKE_UNITY_BUILD_BATCH_SIZE 32 CACHE STRING "The sources in each unit of a unity build")

# Of the links through which the program stands in for other tools.
set(WARPWHEEL_PEER_NAMES bwa bwa-mem2 bowtie2 bowtie2-build mummer)

include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/dependencies.cmake)
include(cmake/flags.cmake)

add_library(warpwheel STATIC
  src/align/insert_sizes.cpp
  src/align/mem_policy.cpp
  src/align/policy.cpp
  src/align/read_batch.cpp
  src/backend/cuda/driver_probe.cpp
  src/bwt/induced_forward.cpp
  src/bwt/induced_set.cpp
  src/engine/cpu_aligner.cpp
  src/engine/cpu_engine.cpp
  src/engine/cpu_leg_aligner.cpp
  src/engine/cpu_searcher.cpp
  src/engine/device.cpp
  src/engine/placement.cpp
  src/extsort/external_sorter.cpp
  src/extsort/shuffle.cpp
  src/extsort/sorted_runs.cpp
  src/fm/index_builder.cpp
  src/fm/index_contents.cpp
  src/fm/sorted_bases.cpp
  src/formats/align_summary.cpp
  src/formats/bowtie2.cpp
  src/formats/bowtie2_reference.cpp
  src/formats/bwa.cpp
  src/formats/bwa_mem2.cpp
  src/formats/bwa_reference.cpp
  src/formats/container.cpp
  src/formats/coords_table.cpp
  src/formats/dot_plot.cpp
  src/formats/fmd.cpp
  src/formats/genome_lines.cpp
  src/formats/genome_summary.cpp
  src/formats/match_lines.cpp
  src/formats/npy.cpp
  src/formats/sam/bam_index.cpp
  src/formats/sam/bam_record.cpp
  src/formats/sam/bam_tags.cpp
  src/formats/sam/bowtie2_records.cpp
  src/formats/sam/duplicate_metrics.cpp
  src/formats/sam/edits.cpp
  src/formats/sam/mem_records.cpp
  src/formats/sam/sam_header.cpp
  src/formats/sam/sam_line.cpp
  src/formats/wwi.cpp
  src/host/checksum.cpp
  src/host/interrupts.cpp
  src/host/mapping.cpp
  src/host/resources.cpp
  src/host/thread_pool.cpp
  src/host/version.cpp
  src/host/worker_thread.cpp
  src/induce/code_sources.cpp
  src/induce/suffix_rows.cpp
  src/io/deflate/block_codes.cpp
  src/io/deflate/block_header.cpp
  src/io/deflate/candidates.cpp
  src/io/deflate/deflater.cpp
  src/io/deflate/greedy_parser.cpp
  src/io/deflate/item_coder.cpp
  src/io/deflate/prefix_code.cpp
  src/io/fastx/sequence_parser.cpp
  src/io/fastx/sequence_reader.cpp
  src/io/fastx/sequences.cpp
  src/io/inflate/block_finder.cpp
  src/io/inflate/code_lengths.cpp
  src/io/inflate/crc_checker.cpp
  src/io/inflate/expander.cpp
  src/io/inflate/huffman.cpp
  src/io/inflate/member_header.cpp
  src/io/inflate/tokenizer.cpp
  src/io/input/decompress.cpp
  src/io/input/descriptor.cpp
  src/io/input/file_kind.cpp
  src/io/input/folder_listing.cpp
  src/io/input/input_file.cpp
  src/io/input/member_reader.cpp
  src/io/input/token_reader.cpp
  src/io/jsonl/corpus_files.cpp
  src/io/jsonl/json_documents.cpp
  src/io/jsonl/json_line.cpp
  src/io/output/bgzf_output.cpp
  src/io/output/compressed_output.cpp
  src/io/output/output_file.cpp
  src/io/output/output_folder.cpp
  src/io/output/output_set.cpp
  src/io/output/reserved_output.cpp
  src/io/output/shared_output.cpp
  src/io/output/temporary_file.cpp
  src/io/output/temporary_names.cpp
  src/io/output/text_output.cpp
  src/jobs/align/align_file.cpp
  src/jobs/align/align_index.cpp
  src/jobs/align/aligner.cpp
  src/jobs/align/alignment_output.cpp
  src/jobs/align/bam_index_files.cpp
  src/jobs/align/batch_aligner.cpp
  src/jobs/align/duplicate_marker.cpp
  src/jobs/align/insert_survey.cpp
  src/jobs/align/optical_duplicates.cpp
  src/jobs/align/read_checks.cpp
  src/jobs/align/read_copies.cpp
  src/jobs/align/read_input.cpp
  src/jobs/align/record_sorter.cpp
  src/jobs/align/record_writer.cpp
  src/jobs/align/sequence_digests.cpp
  src/jobs/common/file_job.cpp
  src/jobs/common/sequences_file.cpp
  src/jobs/common/text_input.cpp
  src/jobs/corpus/dedup_files.cpp
  src/jobs/corpus/line_rewriter.cpp
  src/jobs/corpus/ngram_index_files.cpp
  src/jobs/corpus/ngram_table.cpp
  src/jobs/corpus/repeat_job.cpp
  src/jobs/corpus/repeated_ranges.cpp
  src/jobs/corpus/shard_writer.cpp
  src/jobs/index/index.cpp
  src/jobs/index/index_file.cpp
  src/jobs/index/index_locate.cpp
  src/jobs/index/index_search.cpp
  src/jobs/index/index_writers.cpp
  src/jobs/index/peer_index.cpp
  src/jobs/index/search_file.cpp
  src/jobs/index/stale_index.cpp
  src/jobs/match/genome_aligner.cpp
  src/jobs/match/match_job.cpp
  src/jobs/match/matcher.cpp
  src/jobs/match/mummer_file.cpp
  src/jobs/match/nucmer_file.cpp
  src/jobs/match/query_reader.cpp
  src/jobs/sorter/check.cpp
  src/jobs/sorter/separated_strings.cpp
  src/jobs/sorter/sorter.cpp
  src/jobs/sorter/sorter_pool.cpp
  src/jobs/sorter/sorter_sets.cpp
  src/jobs/transform/bwt_file.cpp
  src/jobs/transform/check_file.cpp
  src/jobs/transform/gather.cpp
  src/jobs/transform/row_output.cpp
  src/jobs/transform/set_bwt_file.cpp
  src/jobs/transform/suffix_array_file.cpp
  src/jobs/transform/unbwt_file.cpp
  src/match/match_listing.cpp
  src/match/match_text.cpp
  src/match/reference_runs.cpp
  src/repeats/key_filter.cpp
  src/repeats/repeat_finder.cpp
  src/repeats/superwindows.cpp
  src/repeats/tally.cpp
  src/repeats/window_classes.cpp
  src/repeats/window_matcher.cpp
  src/text/dna_check.cpp
  src/text/packed_bases.cpp
  src/text/reference.cpp
  src/wga/array_thinner.cpp
  src/wga/chaining.cpp
  src/wga/cluster_alignment.cpp
  src/wga/clustering.cpp
  src/wga/components.cpp
  src/wga/courses.cpp
  src/wga/extension.cpp
  src/wga/fusion.cpp
  src/wga/piece_index.cpp
  src/wga/pieces.cpp
  src/wga/record_pair.cpp
  src/wga/repeat_filter.cpp
  src/wga/tandem_arrays.cpp)
add_library(warpwheel::warpwheel ALIAS warpwheel)
# In a unity build, the kernels keep units of their own, so that their inlining is the same.
set(kernel_sources src/formats/sam/bowtie2_records.cpp src/engine/cpu_aligner.cpp src/engine/cpu_engine.cpp
                   src/engine/cpu_leg_aligner.cpp src/engine/cpu_searcher.cpp src/induce/suffix_rows.cpp)
set_source_files_properties(${kernel_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WARPWHEEL_FUZZERS)
  # Coverage steers the fuzzers through the parsers. In the kernels it would only slow the tests.
  target_compile_options(warpwheel PRIVATE -fsanitize=fuzzer-no-link
                         -fno-sanitize-coverage=trace-cmp,stack-depth)
  set_source_files_properties(${kernel_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
target_include_directories(warpwheel PRIVATE src PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(warpwheel INTERFACE cxx_std_20)
target_compile_definitions(warpwheel PRIVATE WARPWHEEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpwheel PRIVATE
  $<BUILD_INTERFACE:warpwheel_flags> $<BUILD_INTERFACE:${WARPWHEEL_FMT}> Threads::Threads
  ${ISAL_LIBRARY} ${ZSTD_LIBRARY} ${BZIP2_LIBRARY} ${LZMA_LIBRARY} ${SIMDJSON_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(warpwheel SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${ISAL_INCLUDE_DIR}
                           ${ZSTD_INCLUDE_DIR} ${BZIP2_INCLUDE_DIR} ${LZMA_INCLUDE_DIR}
                           ${UTF8_INCLUDE_DIR} ${SIMDJSON_INCLUDE_DIR})

if(WARPWHEEL_HAS_CUDA)
  target_sources(warpwheel PRIVATE
    src/backend/cuda/cuda_backend.cu
    src/backend/cuda/kernel_trace.cpp
    src/backend/cuda/runtime.cpp
    src/backend/cuda/staging.cpp
    src/engine/cuda_aligner.cu
    src/engine/cuda_deflater.cu
    src/engine/cuda_engine.cu
    src/engine/cuda_leg_aligner.cu
    src/engine/cuda_searcher.cu)
  target_link_libraries(warpwheel PRIVATE CUDA::cudart_static)
else()
  target_sources(warpwheel PRIVATE src/engine/without_cuda.cpp)
endif()

if(WARPWHEEL_PROGRAM)
  add_subdirectory(cli)
  if(WARPWHEEL_MPI)
    add_subdirectory(mpi)
  endif()
endif()
if(WARPWHEEL_C_LIBRARIES)
  add_subdirectory(c)
endif()
if(WARPWHEEL_PYTHON)
  add_subdirectory(python)
endif()
if(WARPWHEEL_INSTALL)
  include(cmake/install.cmake)
endif()
if(WARPWHEEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WARPWHEEL_BENCHMARKS AND WARPWHEEL_HAS_CUDA)
  add_subdirectory(bench)
endif()
