find_package(Python 3.9 COMPONENTS Interpreter Development.Module)
warpwheel_require(Python_FOUND "Python 3.9 or newer, with its headers" python3-dev)
set(WARPWHEEL_PYTHON_EXECUTABLE ${Python_EXECUTABLE} PARENT_SCOPE)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS src/aligning.cpp src/corpus.cpp src/module.cpp src/searching.cpp src/sorting.cpp)
target_link_libraries(_core PRIVATE warpwheel warpwheel_flags)
# Our CUDA runtime must neither replace PyTorch's nor be replaced by it.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY warpwheel)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)

# So that this folder of the build can stand on PYTHONPATH.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} warpwheel/*.py*
     warpwheel/py.typed)
foreach(module IN LISTS modules)
  configure_file(${module} ${module} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS _core DESTINATION warpwheel COMPONENT wheel)
  if(WARPWHEEL_PROGRAM)
    install(TARGETS warpwheel_program DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share DESTINATION ${SKBUILD_DATA_DIR} COMPONENT wheel)
  endif()
endif()
