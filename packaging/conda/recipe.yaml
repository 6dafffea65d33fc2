# rattler-build build -r packaging/conda -c conda-forge
package:
  name: warpwheel
  version: 0.1.0

source:
  path: ../..

build:
  script:
    env:
      CUDAARCHS: ${{ env.get("CUDAARCHS", default="75-real;80-real;86-real;89-real;90") }}
    content:
      # conda-forge has no htslib, so this build writes SAM alone.
      - >-
        cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX
        -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_UNITY_BUILD=ON -DWARPWHEEL_HTSLIB=OFF
        -DWARPWHEEL_PYTHON=ON -DPython_EXECUTABLE=$PYTHON
      - cmake --build conda-build --parallel $CPU_COUNT
      - cmake --install conda-build --strip
      - cp -r conda-build/python/warpwheel $SP_DIR

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cuda-nvcc
    - cuda-version 12.*
    - cmake
    - ninja
  host:
    - cuda-cudart-static
    - cuda-version 12.*
    - bzip2
    - cli11
    - fmt
    - isa-l
    - liblzma-devel
    - nanobind
    - nlohmann_json
    - python
    - simdjson
    - utfcpp
    - xxhash
    - zstd
  run:
    - isa-l
    - numpy >=1.23
    - python
  ignore_run_exports:
    by_name: [fmt, xxhash]

tests:
  - script:
      - test "$(printf banana | warpwheel bwt - -o - --raw)" = annbaa
      - "! warpwheel info | grep CPU-only"
      - python -c "import warpwheel as w; assert bytes(w.unbwt(*w.bwt(b'banana'))) == b'banana'"

about:
  summary: Suffix arrays, the BWT, FM-indexes and read alignment on the GPU and the CPU
  license: Apache-2.0
  license_file: LICENSE
