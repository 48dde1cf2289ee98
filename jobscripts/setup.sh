# shellcheck shell=bash
# Sourced by quickstart.sh and tests/run.sh. Installs packages only where a library is really
# missing, so on a cluster with its modules loaded it needs no root.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${HALOGRID_BUILD:-$root/build}

build_packages=(
  build-essential cmake pkg-config libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libhwloc-dev
  libcli11-dev libfmt-dev libpng-dev libtomlplusplus-dev nlohmann-json3-dev
)
# shellcheck disable=SC2034
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev hdf5-tools)

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

has() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

can_install() { has apt-get && { ((EUID == 0)) || has sudo; }; }

install_packages() {
  if ! can_install; then
    say "cannot install packages here; load modules for what is missing (docs/building.md)"
    return 1
  fi
  say "installing $*"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Usage: install_cuda MAJOR_VERSION
# The distributions' own CUDA is too old, so this adds NVIDIA's repository. It leaves the driver.
install_cuda() {
  local major=$1 release system keyring nccl
  release=$( ((major == 12)) && echo 12.9 || echo 13.0)
  # shellcheck source=/dev/null
  system=$(. /etc/os-release && echo "$ID${VERSION_ID//./}")
  install_packages ca-certificates curl
  keyring=$build/cuda-keyring.deb
  curl -fsSL -o "$keyring" \
    "https://developer.download.nvidia.com/compute/cuda/repos/$system/$(uname -m | sed s/aarch64/sbsa/)/cuda-keyring_1.1-1_all.deb"
  as_root dpkg -i "$keyring"
  install_packages {cuda-nvcc,cuda-cudart-dev,libcublas-dev}-"${release/./-}"
  nccl=$(apt-cache madison libnccl-dev | awk -v tag="+cuda$release" 'index($3, tag) && !n++ {print $3}')
  install_packages "libnccl2=$nccl" "libnccl-dev=$nccl"
}

# Debian's packages serve only its own interpreter, which need not be the first on the path.
find_python() {
  local candidate
  for candidate in python3 /usr/bin/python3; do
    "$candidate" -c 'import h5py, pytest, scipy' 2>/dev/null && echo "$candidate" && return
  done
  return 1
}

configure() { cmake -S "$root" -B "$build" "$@"; }

# Usage: set_up_and_build [CMAKE_OPTION...]
set_up_and_build() {
  mkdir -p "$build"
  local log=$build/configure.log major
  if ! configure "$@" >"$log" 2>&1; then
    tail -n 15 "$log" >&2
    install_packages "${build_packages[@]}"
    # The cache remembers what was not found.
    rm -f "$build/CMakeCache.txt"
    configure "$@" >"$log" 2>&1 || true
  fi
  if grep -q 'CMake .* or higher is required' "$log"; then
    say "this system is too old: halogrid needs CMake 3.25, as in Debian 12 or Ubuntu 24.04"
    return 1
  fi
  if grep -qE 'No nvcc found|Could NOT find NCCL' "$log" && has nvidia-smi; then
    major=$(nvidia-smi | sed -n 's/.*CUDA Version: \([0-9]*\).*/\1/p') || true
    if ((${major:-0} >= 12)) && can_install; then
      install_cuda "$major"
    else
      say "CUDA or NCCL is missing; installing them needs root and a driver for CUDA 12 or later"
    fi
  fi
  configure "$@"
  cmake --build "$build" --parallel "$(nproc)"
}

# Containers often have no user but root, which OpenMPI refuses unless told.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
