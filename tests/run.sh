#!/usr/bin/env bash
# Installs what is missing, builds halogrid, and runs all the tests. Arguments go to pytest.
# Tests that need a GPU are listed as skipped where there is none.
set -euo pipefail
# shellcheck source=jobscripts/setup.sh
source "$(dirname "$0")/../jobscripts/setup.sh"

build_packages+=("${test_packages[@]}")
set_up_and_build -DHALOGRID_TESTS=ON
find_python >/dev/null || install_packages python3-h5py python3-netcdf4 python3-pytest python3-scipy

ctest --test-dir "$build" --output-on-failure
cd "$root"
HALOGRID=$build/halogrid "$(find_python)" -m pytest "$@"
