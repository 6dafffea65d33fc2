set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "warpwheel: no MPI was found (on Debian and Ubuntu: libopenmpi-dev), so mpirun is refused")
  return()
endif()

add_library(warpwheel_mpi MODULE plugin.cpp)
set_target_properties(warpwheel_mpi PROPERTIES
  OUTPUT_NAME warpwheel-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(warpwheel_mpi PRIVATE ../include)
target_link_libraries(warpwheel_mpi PRIVATE warpwheel_flags MPI::MPI_CXX)
add_dependencies(warpwheel_program warpwheel_mpi)

# The program looks for it there, from its own folder.
if(SKBUILD)
  install(TARGETS warpwheel_mpi DESTINATION ${SKBUILD_DATA_DIR}/lib/warpwheel COMPONENT wheel)
elseif(WARPWHEEL_INSTALL)
  install(TARGETS warpwheel_mpi DESTINATION ${CMAKE_INSTALL_BINDIR}/../lib/warpwheel)
endif()
