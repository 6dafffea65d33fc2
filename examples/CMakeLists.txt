# Also a project of its own: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(warpwheel_examples C CXX)

if(NOT TARGET warpwheel::warpwheel)
  find_package(warpwheel 0.1 REQUIRED)
endif()

add_executable(round_trip round_trip.c)
target_link_libraries(round_trip PRIVATE warpwheel::c)

if(TARGET CUDA::cudart_static)
  add_executable(on_device on_device.cpp)
  target_link_libraries(on_device PRIVATE warpwheel::warpwheel CUDA::cudart_static)
endif()
