find_package(GTest QUIET)
warpwheel_require(GTest_FOUND GoogleTest libgtest-dev)
find_library(DIVSUFSORT_LIBRARY divsufsort)
warpwheel_require(DIVSUFSORT_LIBRARY libdivsufsort libdivsufsort-dev)

add_executable(warpwheel_tests
  align_test.cpp
  blocks_test.cpp
  budget_test.cpp
  check_test.cpp
  extension_test.cpp
  fmd_test.cpp
  forms_test.cpp
  host_test.cpp
  index_test.cpp
  inverse_test.cpp
  match_test.cpp
  reader_test.cpp
  sets_test.cpp
  sort_test.cpp
  sorter_test.cpp
  team_test.cpp
  support/engines.cpp
  support/oracles.cpp
  support/search_cases.cpp
  support/shuffled_aligner.cpp
  support/shuffled_engine.cpp
  support/shuffled_searcher.cpp
  support/texts.cpp)
set_source_files_properties(support/shuffled_engine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(warpwheel_tests PRIVATE . ../src)
target_compile_definitions(warpwheel_tests PRIVATE WARPWHEEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(warpwheel_tests PRIVATE warpwheel warpwheel_flags ${WARPWHEEL_FMT}
                                              GTest::gtest_main ${DIVSUFSORT_LIBRARY})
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
endif()

add_library(fault_injector MODULE support/fault_injector.cpp)
set_target_properties(fault_injector PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(fuzz)

include(GoogleTest)
gtest_discover_tests(warpwheel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(WARPWHEEL_PROGRAM)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
  foreach(test IN LISTS program_tests)
    get_filename_component(name ${test} NAME_WE)
    add_test(NAME Program.${name} COMMAND Python3::Interpreter -B ${test})
    set_tests_properties(Program.${name} PROPERTIES
      ENVIRONMENT "WARPWHEEL=$<TARGET_FILE:warpwheel_program>;SANITIZED=${WARPWHEEL_SANITIZE}")
  endforeach()
endif()

if(WARPWHEEL_PYTHON)
  file(GLOB package_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(test IN LISTS package_tests)
    get_filename_component(name ${test} NAME_WE)
    add_test(NAME Python.${name} COMMAND ${WARPWHEEL_PYTHON_EXECUTABLE} -B ${test})
    set_tests_properties(Python.${name} PROPERTIES
      ENVIRONMENT "WARPWHEEL=$<TARGET_FILE:warpwheel_program>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()
