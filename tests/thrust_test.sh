#!/usr/bin/env bash
# Patches a program that uses Thrust, from its real recording. It needs the toolkit's headers.
# Usage: thrust_test.sh CUADVISE
set -euo pipefail
cuadvise=$1
tests=$(realpath "$(dirname "$0")")
# shellcheck source=tests/expect.sh
source "$tests/expect.sh"
mkdir tests
cp -r "$tests/gpu" tests
cp "$tests/recordings/with_thrust.db" cuadvise.db

expect 0 "+        thrust::fill(thrust::cuda::par_nosync, values.begin() + 1," "$cuadvise" suggest --patch --likely
shown=$(grep '^[-+] .*thrust::' "$tests/../docs/patches.md")
while IFS= read -r line; do
    said "$line"
done <<<"$shown"
expect 0 "what relies on a wait inside Thrust" "$cuadvise" suggest --patch
not_said par_nosync,
