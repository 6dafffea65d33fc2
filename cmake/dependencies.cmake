# Finds the system's libraries. All are used as headers, so a built program needs none of them.
function(warpwheel_require found name package)
  if(NOT ${found})
    message(FATAL_ERROR "warpwheel needs ${name} (on Debian and Ubuntu: ${package})")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt QUIET)
warpwheel_require(fmt_FOUND fmt libfmt-dev)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
warpwheel_require(XXHASH_INCLUDE_DIR xxHash libxxhash-dev)

if(WARPWHEEL_PROGRAM OR WARPWHEEL_BENCHMARKS)
  find_package(CLI11 2 QUIET)
  warpwheel_require(CLI11_FOUND CLI11 libcli11-dev)
endif()
