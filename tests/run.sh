#!/usr/bin/env bash
# Installs what is missing, builds halogrid, and runs all the tests. Arguments go to pytest.
# Tests that need a GPU are listed as skipped where there is none.
set -euo pipefail
# shellcheck source=jobscripts/setup.sh
source "$(dirname "$0")/../jobscripts/setup.sh"

# Debian's packages serve only its own interpreter, which need not be the first on the path.
find_python() {
  local candidate
  for candidate in python3 /usr/bin/python3; do
    "$candidate" -c 'import h5py, pytest, scipy' 2>/dev/null && echo "$candidate" && return
  done
  return 1
}

build_packages+=("${test_packages[@]}")
set_up_and_build -DHALOGRID_TESTS=ON
find_python >/dev/null || install_packages python3-h5py python3-pytest python3-scipy

ctest --test-dir "$build" --output-on-failure
cd "$root"
HALOGRID=$build/halogrid "$(find_python)" -m pytest "$@"
