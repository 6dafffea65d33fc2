find_package(GTest QUIET)
warpwheel_require(GTest_FOUND GoogleTest libgtest-dev)
find_library(DIVSUFSORT_LIBRARY divsufsort)
warpwheel_require(DIVSUFSORT_LIBRARY libdivsufsort libdivsufsort-dev)
find_package(ZLIB QUIET)
warpwheel_require(ZLIB_FOUND zlib zlib1g-dev)

add_executable(warpwheel_tests
  align_test.cpp
  bam_index_test.cpp
  blocks_test.cpp
  budget_test.cpp
  check_test.cpp
  deflate_test.cpp
  extension_test.cpp
  external_sort_test.cpp
  fmd_test.cpp
  forms_test.cpp
  host_test.cpp
  index_test.cpp
  induce_test.cpp
  inflate_test.cpp
  inverse_test.cpp
  match_test.cpp
  nucmer_test.cpp
  packed_text_test.cpp
  reader_test.cpp
  repeats_test.cpp
  sets_test.cpp
  sort_test.cpp
  sorter_test.cpp
  surface.cpp
  tandem_test.cpp
  team_test.cpp
  thread_pool_test.cpp
  support/engines.cpp
  support/oracles.cpp
  support/search_cases.cpp
  support/shuffled_aligner.cpp
  support/shuffled_deflater.cpp
  support/shuffled_engine.cpp
  support/shuffled_leg_aligner.cpp
  support/shuffled_searcher.cpp
  support/texts.cpp)
set_source_files_properties(support/shuffled_engine.cpp surface.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# At -O3, the tests would take longer to compile than to run.
target_compile_options(warpwheel_tests PRIVATE -O1)
target_include_directories(warpwheel_tests PRIVATE . ../src)
target_compile_definitions(warpwheel_tests PRIVATE WARPWHEEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(warpwheel_tests PRIVATE warpwheel warpwheel_flags ${WARPWHEEL_FMT}
                                              GTest::gtest_main ${DIVSUFSORT_LIBRARY} ZLIB::ZLIB)
if(WARPWHEEL_HAS_CUDA)
  target_sources(warpwheel_tests PRIVATE gpu_faults_test.cpp gpu_memory_test.cpp huge_test.cpp)
  target_link_options(warpwheel_tests PRIVATE LINKER:--wrap=cudaMalloc,--wrap=cudaHostAlloc)
  target_link_libraries(warpwheel_tests PRIVATE CUDA::cudart_static)
endif()

if(WARPWHEEL_C_LIBRARIES)
  target_sources(warpwheel_tests PRIVATE c_test.cpp)
  target_link_libraries(warpwheel_tests PRIVATE warpwheel::c warpwheel::cubwt warpwheel::sais)
  add_subdirectory(../examples examples)
  target_link_libraries(round_trip PRIVATE warpwheel_flags)
  if(WARPWHEEL_SANITIZE)
    # clang links the sanitizers' C++ runtime, which the library needs, only into C++ programs.
    set_target_properties(round_trip PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endif()

set_source_files_properties(surface.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_library(fault_injector MODULE support/fault_injector.cpp)
set_target_properties(fault_injector PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(fuzz)

include(GoogleTest)
set(time_limit 240)
gtest_discover_tests(warpwheel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT ${time_limit})

# Lists a file's tests as Class.method. A class also has the tests of its base in that file. A class
# without a base is a mixin, whose tests run only in the classes that derive from it.
function(list_python_tests file result)
  file(STRINGS ${file} lines REGEX "^(class |    def test_)")
  set(tests)
  set(mixins)
  foreach(line IN LISTS lines)
    if(line MATCHES "^class ([A-Za-z0-9_]+)\\(?([A-Za-z0-9_]*)")
      set(class ${CMAKE_MATCH_1})
      set(base ${CMAKE_MATCH_2})
      if(NOT base)
        list(APPEND mixins ${class})
      endif()
      set(inherited ${tests})
      list(FILTER inherited INCLUDE REGEX "^${base}\\.")
      list(TRANSFORM inherited REPLACE "^${base}\\." "${class}.")
      list(APPEND tests ${inherited})
    elseif(line MATCHES "def ([A-Za-z0-9_]+)")
      list(APPEND tests ${class}.${CMAKE_MATCH_1})
    endif()
  endforeach()
  foreach(mixin IN LISTS mixins)
    list(FILTER tests EXCLUDE REGEX "^${mixin}\\.")
  endforeach()
  list(REMOVE_DUPLICATES tests)
  set(${result} ${tests} PARENT_SCOPE)
endfunction()

# Registers each test method of each file by itself, so that ctest times it, and lists it if skipped.
function(warpwheel_add_python_tests group folder interpreter environment)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    get_filename_component(stem ${file} NAME_WE)
    list_python_tests(${file} methods)
    foreach(method IN LISTS methods)
      string(REPLACE ".test_" "." name ${group}.${stem}.${method})
      add_test(NAME ${name} COMMAND ${interpreter} -B ${file} -v ${method})
      set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "WARPWHEEL=$<TARGET_FILE:warpwheel_program>;${environment}"
        SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
        TIMEOUT ${time_limit})
    endforeach()
  endforeach()
endfunction()

if(WARPWHEEL_PROGRAM)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  warpwheel_add_python_tests(Program program ${Python3_EXECUTABLE} SANITIZED=${WARPWHEEL_SANITIZE})
endif()
if(WARPWHEEL_PYTHON)
  warpwheel_add_python_tests(Python python ${WARPWHEEL_PYTHON_EXECUTABLE}
                             PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
