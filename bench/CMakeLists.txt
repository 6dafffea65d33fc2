add_executable(warpwheel_bench core.cpp cpu.cpp interfaces.cpp main.cpp reading.cpp scale.cpp searching.cpp)
target_include_directories(warpwheel_bench PRIVATE ../src)
target_link_libraries(warpwheel_bench PRIVATE warpwheel warpwheel_flags ${WARPWHEEL_FMT}
                                              CLI11::CLI11 CUDA::cudart_static ${CMAKE_DL_LIBS})
# The library does the timed work, so the benchmark itself needs little optimizing.
target_compile_options(warpwheel_bench PRIVATE -O1)
