#!/usr/bin/env bash
# Writes HTML reports, and has page_test.mjs use them in Chromium.
# Usage: in_browser.sh CUADVISE CUADVISE_SCALE HOSTILE_PAGE
set -euo pipefail
cuadvise=$1
scale=$2
hostile_page=$3
checkout=$(realpath "$(dirname "$0")/../..")

if ! command -v node >/dev/null || ! { command -v chromium || command -v chromium-browser; } >/dev/null; then
    echo "Skipped: this test needs node and chromium on the PATH."
    exit 77
fi

pages=$(mktemp -d)
trap 'rm -rf "$pages"' EXIT

# write_page NAME RECORDING
write_page() {
    "$cuadvise" analyze --format html -i "$2" >"$pages/$1.html"
}

cd "$checkout"
write_page demo examples/recordings/demo.db
write_page waits tests/recordings/wasteful_waits.db
write_page loop tests/recordings/resources.db
write_page clean tests/recordings/managed_variables.db
"$cuadvise" analyze -i examples/recordings/demo.db >"$pages/demo.txt"
"$cuadvise" replay -i examples/recordings/demo.db --format json >"$pages/demo.json"
copy_id=$(sed -n 's/.*\[copy.duplicate \(.*\)\]$/\1/p' "$pages/demo.txt")
"$cuadvise" suggest -i examples/recordings/demo.db --patch "$copy_id" >"$pages/demo.diff"

cd "$pages"
cp "$checkout/examples/recordings/demo.db" .
write_page without_sources demo.db
mkdir spool
"$scale" generate plain 50000 spool >/dev/null
"$scale" import spool dense.db
write_page dense dense.db
"$hostile_page" 1000 >hostile.html
"$hostile_page" 12 >cut.html

node "$checkout/tests/html/page_test.mjs" "$pages"
