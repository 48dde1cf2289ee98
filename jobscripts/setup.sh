# shellcheck shell=bash
# Sourced by quickstart.sh and tests/run.sh. Installs packages only where a library is really
# missing, so on a cluster with its modules loaded it needs no root.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${HALOGRID_BUILD:-$root/build}

build_packages=(
  build-essential cmake pkg-config libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libhwloc-dev
  libcli11-dev libfmt-dev libtomlplusplus-dev nlohmann-json3-dev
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

has_nvcc() { has "${CUDACXX:-nvcc}" || has "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc"; }

# The distributions' own CUDA is too old, so this adds NVIDIA's repository. It never touches the driver.
install_cuda() {
  local major release system keyring nccl
  major=$(nvidia-smi | sed -n 's/.*CUDA Version: \([0-9]*\).*/\1/p')
  if ((${major:-0} < 12)); then
    say "nvidia-smi shows no working driver for CUDA 12 or later"
    return 1
  fi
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

configure() { cmake -S "$root" -B "$build" "$@"; }

# Usage: set_up_and_build [CMAKE_OPTION...]
set_up_and_build() {
  mkdir -p "$build"
  local needs_nccl=false
  if ! configure "$@" >"$build/configure.log" 2>&1; then
    tail -n 15 "$build/configure.log" >&2
    grep -q 'Could NOT find NCCL' "$build/configure.log" && needs_nccl=true
    install_packages "${build_packages[@]}"
    # The cache remembers what was not found.
    rm -f "$build/CMakeCache.txt"
  fi
  if has nvidia-smi && { ! has_nvcc || $needs_nccl; } && [[ "$*" != *HALOGRID_CUDA=OFF* ]]; then
    install_cuda
  fi
  configure "$@"
  cmake --build "$build" --parallel "$(nproc)"
}

# Containers often have no user but root, which OpenMPI refuses unless told.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
