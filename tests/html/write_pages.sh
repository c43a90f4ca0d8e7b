#!/usr/bin/env bash
# Writes the HTML reports for page_test.mjs, and the other reports that they have to agree with.
# Usage: write_pages.sh FOLDER CUADVISE CUADVISE_SCALE HOSTILE_PAGE MAKE_RECORDING
set -euo pipefail
pages=$1
cuadvise=$2
scale=$3
hostile_page=$4
make_recording=$5
checkout=$(realpath "$(dirname "$0")/../..")

# write_page NAME RECORDING [OPTION...]
write_page() {
    "$cuadvise" analyze --format html -i "${@:2}" >"$pages/$1.html"
    [[ $(tail -n 1 "$pages/$1.html") == "</html>" ]]
}

# write_program NAME COMMENT LINE_END: a loop with a needless wait.
write_program() {
    printf "%b$3" '__global__ void step() {}' 'int main() {' '    for (int i = 0; i < 8; i++) {' \
        "        step<<<1, 4>>>(); /*launch*/ // $2" '        cudaDeviceSynchronize(); /*wait*/' '    }' \
        '    cudaDeviceSynchronize(); /*last needed*/' '}' >"$1.cu"
    "$make_recording" "$1.db" "$1.cu" sync.unnecessary "launch wait work"
    write_page "$1" "$1.db"
}

rm -rf "$pages"
mkdir -p "$pages"/project/{bin,examples,"my build"}

cd "$checkout"
write_page waits tests/recordings/wasteful_waits.db
write_page copies tests/recordings/copies.db --kind copy.pageable,copy.unread

cd "$pages/project"
ln -s "$cuadvise" bin/cuadvise
cp "$checkout/examples/heat.cu" examples
cp "$checkout/examples/recordings/demo.db" .
echo '[{"directory": "..", "file": "examples/heat.cu", "command": "nvcc -c examples/heat.cu"}]' \
    >"my build/compile_commands.json"
write_page demo demo.db -p "my build" -- "-DGREETING=\"it's me\"" -Iexamples
"$cuadvise" analyze demo.db >../demo.txt
"$cuadvise" replay -i demo.db --format json >../demo.json
"$cuadvise" suggest -i demo.db --patch "$(sed -n 's/.*\[copy.duplicate \(.*\)\]$/\1/p' ../demo.txt)" >../demo.diff
write_program crlf one '\r\n'
write_program latin1 'caf\xe9' '\n'

# These need no diff, and are quick where no source is found.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$checkout/examples/recordings/demo.db" .
cp "$checkout"/tests/recordings/{contexts,copies,managed_variables,needed_waits,overlap,resources,with_thrust}.db .
write_page without_sources demo.db
write_page filtered demo.db --kind sync --min-saving 1us
write_page top demo.db --top 1
if "$cuadvise" analyze demo.db --format html --top 1 --fail-on sync &>/dev/null; then
    echo "The gate has to judge also the findings beyond --top." >&2
    exit 1
fi
"$cuadvise" analyze demo.db --write-baseline accepted.json >/dev/null
write_page all_filtered demo.db --baseline accepted.json
write_page loop resources.db
write_page clean managed_variables.db
write_page contexts contexts.db
write_page thrust with_thrust.db
write_page needed needed_waits.db --all
"$cuadvise" analyze needed_waits.db --all --format json >"$pages/needed.json"
write_page copies_of_all_kinds copies.db
"$cuadvise" analyze copies.db --kind copy.duplicate --format json >"$pages/of_kind.json"
write_page overlapping overlap.db
"$make_recording" two_gpus.db two_gpus
write_page two_gpus two_gpus.db
mkdir spool
"$scale" generate plain 50000 spool >/dev/null
"$scale" import spool dense.db
write_page dense dense.db
mkdir job
"$scale" job 12 400 job
write_page job 'job/cuadvise.*.db'
"$hostile_page" 1000 >"$pages/hostile.html"
"$hostile_page" 12 >"$pages/cut.html"
