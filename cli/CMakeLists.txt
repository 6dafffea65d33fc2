add_executable(warpwheel_program
  command_line.cpp
  commands.cpp
  commands/align.cpp
  commands/align_flags.cpp
  commands/align_spelling.cpp
  commands/alignment_file.cpp
  commands/bwt.cpp
  commands/check.cpp
  commands/dedup.cpp
  commands/generate.cpp
  commands/index.cpp
  commands/info.cpp
  commands/make_links.cpp
  commands/mem.cpp
  commands/mem_header.cpp
  commands/mummer.cpp
  commands/ngram_index.cpp
  commands/nucmer.cpp
  commands/nucmer_spelling.cpp
  commands/sa.cpp
  commands/search.cpp
  commands/set_bwt.cpp
  commands/unbwt.cpp
  compat/bowtie2_build_link.cpp
  compat/bwa_link.cpp
  compat/links.cpp
  launcher.cpp
  main.cpp
  ui/progress_line.cpp
  ui/signals.cpp
  ui/stats_json.cpp
  ui/terminal.cpp)
# The commands only parse and print, and their libraries are slow to optimize.
target_compile_options(warpwheel_program PRIVATE -O1)
set_target_properties(warpwheel_program PROPERTIES OUTPUT_NAME warpwheel)
target_link_libraries(warpwheel_program PRIVATE warpwheel warpwheel_flags ${WARPWHEEL_FMT} CLI11::CLI11
                      nlohmann_json::nlohmann_json)
target_include_directories(warpwheel_program PRIVATE . ../src)
target_include_directories(warpwheel_program SYSTEM PRIVATE ${UTF8_INCLUDE_DIR})
list(JOIN WARPWHEEL_PEER_NAMES " " peer_names)
target_compile_definitions(warpwheel_program PRIVATE WARPWHEEL_PEER_NAMES="${peer_names}")
if(WARPWHEEL_HTSLIB)
  target_sources(warpwheel_program PRIVATE ../src/formats/hts/hts_decoder.cpp ../src/formats/hts/cram_encoder.cpp)
  target_link_libraries(warpwheel_program PRIVATE ${HTS_LIBRARIES})
  target_include_directories(warpwheel_program SYSTEM PRIVATE ${HTS_INCLUDE_DIR})
else()
  target_sources(warpwheel_program PRIVATE ../src/formats/hts/without_htslib.cpp)
endif()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET warpwheel_program POST_BUILD
    COMMAND warpwheel_program generate ${PROJECT_BINARY_DIR}/share --device cpu)
endif()
