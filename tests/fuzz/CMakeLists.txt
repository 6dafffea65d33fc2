# With clang these are libFuzzer programs. Other compilers only compile them, so they stay current.
add_library(warpwheel_parsers OBJECT)
foreach(source formats/checksum formats/container io/decompress io/host io/mapping
               io/sequence_parser io/sequence_reader io/thread_pool)
  target_sources(warpwheel_parsers PRIVATE ../../src/${source}.cpp)
endforeach()
add_library(warpwheel_fuzzing INTERFACE)
target_include_directories(warpwheel_fuzzing INTERFACE .. ../../src ../../include)
target_link_libraries(warpwheel_fuzzing INTERFACE warpwheel_flags ${WARPWHEEL_FMT}
                                                  Threads::Threads ${ISAL_LIBRARY} ${ZSTD_LIBRARY})
target_link_libraries(warpwheel_parsers PRIVATE warpwheel_fuzzing)
set_target_properties(warpwheel_parsers PROPERTIES EXCLUDE_FROM_ALL ON)

foreach(name container_fuzzer reader_fuzzer)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND WARPWHEEL_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE warpwheel_parsers)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(${name} PRIVATE warpwheel_fuzzing)
endforeach()
