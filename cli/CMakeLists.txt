add_executable(warpwheel_program
  align.cpp
  align_flags.cpp
  bowtie2_build_link.cpp
  bwa_link.cpp
  bwt.cpp
  check.cpp
  command_line.cpp
  hts_encoder.cpp
  index.cpp
  info.cpp
  links.cpp
  main.cpp
  mummer.cpp
  progress_line.cpp
  sa.cpp
  search.cpp
  set_bwt.cpp
  signals.cpp
  stats_json.cpp
  terminal.cpp
  unbwt.cpp)
set_target_properties(warpwheel_program PROPERTIES OUTPUT_NAME warpwheel)
target_link_libraries(warpwheel_program PRIVATE warpwheel warpwheel_flags ${WARPWHEEL_FMT}
                                                CLI11::CLI11 ${HTS_LIBRARIES})
target_include_directories(warpwheel_program SYSTEM PRIVATE ${HTS_INCLUDE_DIR})
install(TARGETS warpwheel_program)
