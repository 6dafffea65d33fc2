# shellcheck shell=bash
# Installing and building, for the scripts that source this file. All messages go to standard error.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build=$root/build/release
program_packages=(g++ cmake ninja-build libfmt-dev libcli11-dev libxxhash-dev libisal-dev
  libzstd-dev libhts-dev libbz2-dev liblzma-dev nlohmann-json3-dev libutfcpp-dev libsimdjson-dev)
test_build_packages=("${program_packages[@]}" libgtest-dev libdivsufsort-dev python3-dev python3-venv
  libopenmpi-dev zlib1g-dev)
# shellcheck disable=SC2034
test_packages=("${test_build_packages[@]}" zstd bwa bowtie2 mummer samtools bcftools delly
  bowtie2-examples openmpi-bin picard-tools)
python=$root/build/python/bin/python
# shellcheck disable=SC2034
python_test_packages=(nanobind numpy snakemake multiqc==1.19 setuptools==75.1.0 pyarrow
  "infini-gram==2.6.0; python_version >= '3.11' and platform_machine == 'x86_64'")
# shellcheck disable=SC2034
test_options=(-DWARPWHEEL_TESTS=ON -DWARPWHEEL_PYTHON=ON -DPython_EXECUTABLE="$python")

say() { echo "warpwheel: $*" >&2; }

has_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Elsewhere than on Debian and Ubuntu, a failed build names the packages.
install_missing() {
  has_apt || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq </dev/null >&2 || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2; then
    say "that failed; as root, run: apt-get install ${missing[*]}"
    exit 1
  fi
}

install_python_packages() {
  [[ -x $python ]] || python3 -m venv "${python%/bin/python}" >&2
  "$python" -m pip install --quiet --no-compile --disable-pip-version-check "$@" >&2
}

give_up() {
  say "the build failed"
  if ! has_apt; then
    say "it needs g++ 11 or newer, CMake 3.22, Ninja, and the headers of fmt, CLI11, nlohmann's JSON, simdjson, utfcpp, xxHash, ISA-L, zstd, bzip2, xz and htslib"
    say "  Fedora: dnf install gcc-c++ cmake ninja-build fmt-devel cli11-devel json-devel simdjson-devel utf8cpp-devel xxhash-devel isa-l-devel libzstd-devel bzip2-devel xz-devel htslib-devel"
    say "  Arch:   pacman -S gcc cmake ninja fmt cli11 nlohmann-json simdjson utf8cpp xxhash isa-l zstd bzip2 xz, and htslib from the AUR"
    say "the tests also need GoogleTest, libdivsufsort, zlib, Python 3 and the zstd program, and use bwa, bowtie2, mummer, samtools and bcftools"
  fi
  exit 1
}

find_nvcc() {
  local nvcc
  for nvcc in "${CUDACXX:-}" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc; do
    if [[ -x $nvcc && $("$nvcc" --version) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)); then
      echo "$nvcc"
      return
    fi
  done
}

# Runs a step, and shows its output only if it fails.
quietly() {
  "$@" </dev/null >"$build/log" 2>&1 || {
    cat "$build/log" >&2
    give_up
  }
}

# Usage: build_target TARGET [CMAKE_OPTION...]. Configures again when the toolkit has changed.
build_target() (
  local target=$1 nvcc
  shift
  cd "$root" || exit
  mkdir -p "$build"
  exec 9>"$build/lock" && flock 9 # both ends of a pipeline may be building
  nvcc=$(find_nvcc)
  if [[ ! -f $build/build.ninja || $(cat "$build/toolkit" 2>/dev/null) != "nvcc=$nvcc" ]]; then
    rm -f "$build/CMakeCache.txt" "$build/toolkit"
    if [[ -n $nvcc ]]; then
      set -- "$@" -DWARPWHEEL_CUDA=ON -DCUDAToolkit_ROOT="$(dirname "$(dirname "$(readlink -f "$nvcc")")")" \
        -DCMAKE_CUDA_COMPILER="$nvcc" -DWARPWHEEL_LOCAL_GPUS=ON
    else
      say "no CUDA toolkit 12 or newer was found, so this build uses the CPU alone"
      say "for the GPU, install one from https://developer.nvidia.com/cuda-downloads and run this again"
      set -- "$@" -DWARPWHEEL_CUDA=OFF
    fi
  fi
  (($# == 0)) || quietly cmake --preset release "$@"
  echo "nvcc=$nvcc" >"$build/toolkit"
  [[ -x $build/warpwheel ]] || say "building, which takes two or three minutes the first time"
  quietly cmake --build --preset release --target "$target" --parallel "$(nproc)"
)
