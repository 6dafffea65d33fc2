# The compiler's options for all of our own code.
add_library(warpwheel_flags INTERFACE)
target_compile_options(warpwheel_flags INTERFACE
  # Storage is reused for arrays of different types.
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -fno-strict-aliasing>
  # A unity build makes every source look like a header.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>
  # Calling a host function from device code is only a warning otherwise.
  $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --threads=0 -Werror=cross-execution-space-call>)

if(WARPWHEEL_WERROR)
  target_compile_options(warpwheel_flags INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

if(WARPWHEEL_SANITIZE)
  target_compile_definitions(warpwheel_flags INTERFACE WARPWHEEL_CHECK_BOUNDS)
  target_compile_options(warpwheel_flags INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${WARPWHEEL_SANITIZE} -fno-sanitize-recover=all
      # ASan sees most of what these would, and they double the time to compile.
      -fno-sanitize=null,object-size,vptr,pointer-overflow>)
  target_link_options(warpwheel_flags INTERFACE -fsanitize=${WARPWHEEL_SANITIZE})
endif()
