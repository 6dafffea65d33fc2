# Finds the system's libraries. A built program needs only ISA-L and zstd.
function(warpwheel_require found name package)
  if(NOT ${found})
    message(FATAL_ERROR "warpwheel needs ${name} (on Debian and Ubuntu: ${package})")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(fmt QUIET)
warpwheel_require(fmt_FOUND fmt libfmt-dev)
if(WARPWHEEL_SANITIZE)
  set(WARPWHEEL_FMT fmt::fmt)  # instrumenting it in every file would take minutes
else()
  set(WARPWHEEL_FMT fmt::fmt-header-only)
endif()
find_path(XXHASH_INCLUDE_DIR xxhash.h)
warpwheel_require(XXHASH_INCLUDE_DIR xxHash libxxhash-dev)

find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h)
find_library(ISAL_LIBRARY isal)
warpwheel_require(ISAL_INCLUDE_DIR ISA-L libisal-dev)
find_path(ZSTD_INCLUDE_DIR zstd.h)
find_library(ZSTD_LIBRARY zstd)
warpwheel_require(ZSTD_INCLUDE_DIR zstd libzstd-dev)

if(WARPWHEEL_PROGRAM OR WARPWHEEL_BENCHMARKS)
  find_package(CLI11 2 QUIET)
  warpwheel_require(CLI11_FOUND CLI11 libcli11-dev)
endif()
