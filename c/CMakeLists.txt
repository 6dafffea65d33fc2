function(warpwheel_shared_library name source symbols)
  add_library(warpwheel_${name} SHARED ${source})
  add_library(warpwheel::${name} ALIAS warpwheel_${name})
  set_target_properties(warpwheel_${name} PROPERTIES
    OUTPUT_NAME warpwheel-${name} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH $ORIGIN
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${symbols})
  target_link_options(warpwheel_${name} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${symbols},--as-needed)
  target_include_directories(warpwheel_${name} PRIVATE ../include)
  target_link_libraries(warpwheel_${name} PRIVATE warpwheel_flags)
endfunction()

warpwheel_shared_library(c warpwheel.cpp warpwheel-c.map)
target_compile_definitions(warpwheel_c PRIVATE WARPWHEEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpwheel_c PRIVATE warpwheel)
target_include_directories(warpwheel_c PRIVATE ../src)
target_include_directories(warpwheel_c INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

foreach(name cubwt sais)
  warpwheel_shared_library(${name} lib${name}.cpp drop-in.map)
  target_link_libraries(warpwheel_${name} PRIVATE warpwheel_c)
  target_include_directories(warpwheel_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/warpwheel/compat>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/warpwheel/compat>)
endforeach()
