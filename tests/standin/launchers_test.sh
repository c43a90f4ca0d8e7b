#!/usr/bin/env bash
# Records a wasteful program on the stand-in driver behind all sorts of launchers. The waste has to be found.
# Usage: launchers_test.sh CUADVISE STANDIN_DRIVER WASTEFUL
set -euo pipefail
cuadvise=$1
driver=$2
wasteful=$3
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
LD_LIBRARY_PATH=$(dirname "$driver")
export LD_LIBRARY_PATH CUADVISE_CUPTI=$driver
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

# finds_waste COMMAND...
finds_waste() {
    expect 0 "recorded" "$cuadvise" record "$@"
    expect 1 "the gate failed: needless wait" "$cuadvise" analyze --fail-on sync
    not_said "Not judged"
    said "GPU work ("
    not_said "after 0 ns of start-up"
}

finds_waste "$wasteful" "$wasteful"
# shellcheck disable=SC2016 # for the inner shell
finds_waste "$wasteful" sh -c '"$0"; sleep 0.2; "$0" true' "$wasteful"
# shellcheck disable=SC2016 # likewise
finds_waste "$wasteful" sh -c '"$0" & "$0"; wait' "$wasteful"
if command -v mpirun >/dev/null; then
    finds_waste "$wasteful" mpirun -n 2 "$wasteful"
fi
