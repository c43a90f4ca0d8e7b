#!/usr/bin/env bash
# Runs the real delay library on the stand-in driver: alone, and from `verify` after `record`.
# Usage: on_standin.sh CUADVISE STANDIN_DRIVER STANDIN_DELAYED
set -euo pipefail
cuadvise=$1
export CUADVISE_CUPTI=$2 DELAYED=$3
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

# delayed SEED PROGRAM
delayed() {
    CUDA_INJECTION64_PATH=$(dirname "$cuadvise")/../lib/cuadvise/libcuadvise-delays.so \
        CUADVISE_DELAY_SEED=$1 CUADVISE_DELAY_REPORT=$work/report "$DELAYED" "$2"
}

expect 0 "legacy 1, per thread 1, producer 1, consumer 1, capturing 0" delayed 0 streams
expect 0 4 grep -c '^delay$' "$work/report"
expect 0 "legacy 1, per thread 0, producer 1, consumer 0, capturing 0" delayed 1 streams
expect 0 "legacy 0, per thread 1, producer 0, consumer 1, capturing 0" delayed 2 streams
expect 0 "legacy 1, per thread 1, producer 0, consumer 0, capturing 0" delayed 3 streams
expect 0 "bounded 1, late in the loop 1, after it 100 ms" delayed 0 million

cat >app.sh <<'END'
#!/bin/sh
# A comment.
test "$1" = "it's \$one; word" && test -f "$2" && exec "$DELAYED" waits
END
build='cp app.sh app && chmod +x app'
eval "$build"
verify() {
    "$cuadvise" verify --build "$build" --runs 1 --diff "$change" "$@"
}

# The recorded command is run word for word, with its paths in the copy.
expect 0 fresh "$cuadvise" record "$PWD/app" "it's \$one; word" "$PWD/app.sh"
edit app.sh 's/A comment/Another/'
expect 0 "passed 2 plain runs, and 3 with delays (4 injected)" verify
said "run 1 of about 9" # before it is known that two streams take three sets of delays
said "run 7 of about 13,"
STANDIN_OTHER_PROFILER=1 expect 0 "NO delays were injected" verify
said "is in use by another profiler"
STANDIN_REFUSES_DELAYS=1 expect 0 "NO delays were injected" verify
said "the driver refused a delay"
edit app.sh 's/^test/unset CUDA_INJECTION64_PATH; &/'
expect 0 "NO delays were injected into the patched" verify
edit app.sh 's/waits/races/'
expect 1 "with delays in the GPU's streams" verify
said "is \`stale\`, and the original's is \`fresh\`"

# Only the one who recorded has the note.
XDG_CACHE_HOME=$work/another expect 2 "say how to run the program" verify
cp -r . "$work/copy"
(cd "$work/copy" && expect 2 "outside the tree that is copied" verify)

# A race that was there before is not the patch's.
patch -s -p1 <"$change"
edit app.sh 's/A comment/Another/'
expect 0 "has a race of its own" verify

# Streams that the patch adds get to overtake each other too.
sed -i 's/races/serial/' app.sh
edit app.sh 's/serial/races/'
expect 1 "with delays in the GPU's streams" verify

# An original that cannot bear delays gets none, and the verdict says so.
sed -i "2a test -z \"\$CUADVISE_DELAY_SEED\" || exit 9" app.sh
edit app.sh 's/A comment/Another/'
expect 0 "NO delays were injected" verify
said "ends with status 9"
