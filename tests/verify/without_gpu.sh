#!/usr/bin/env bash
# Uses `verify` as a user would, on programs that need no GPU.
# Usage: without_gpu.sh CUADVISE C_COMPILER
set -euo pipefail
cuadvise=$1
export CC=$2
examples=$(realpath "$(dirname "$0")/../../examples")
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"

describe_tree() {
    find . -printf '%p %y %s %T@ %l\n' | sort
}

verify() {
    "$cuadvise" verify --runs 1 --diff "$change" "$@"
}

test_compiled_program() {
    mkdir include
    printf '#define ANSWER 42\n#define UNUSED 1\n#define ROUNDS 1\n' >include/answer.h
    cat >main.c <<'END'
#include <stdio.h>
#include "linked/answer.h"
int main(void) { for (volatile int i = 0; i < ROUNDS; i++); printf("%s %d\n", __FILE__, ANSWER); }
END
    # The header is not listed, and is reached through an absolute link.
    printf "app: main.c\n\t\$(CC) -g \"\$(CURDIR)/main.c\" -o app\nrun: app\n\t@./app\n" >Makefile
    ln -s "$PWD/include" linked
    ln -s .. above
    make -s
    describe_tree >"$work/before"

    edit include/answer.h 's/42/43/'
    expect 1 "main.c 43\`, and the original's is" verify --build make --run ./app
    said "left out above, a link to a folder that holds your tree"
    printed /dev/null
    edit include/answer.h 's/42/(/'
    expect 1 "the program does not build" verify --build make --run ./app
    edit include/answer.h 's/UNUSED 1/UNUSED 2/'
    expect 2 "makes the same program" verify --build make --run ./app
    edit include/answer.h 's/ROUNDS 1/ROUNDS 2/'
    PATH=$PWD:$PATH expect 0 "measured saving" verify --build make --run 'make -s run' --run app
    said "NO delays were injected"
    printed "$change"
    APP=$PWD/app expect 2 "this check could not fail" verify --build make --run "\"\$APP\""
    expect 2 "names your own tree" verify --build "make -C '$PWD'" --run ./app
    expect 2 "made no program" verify --build true --run ./app
    expect 2 "No rule to make target" verify --build 'make absent' --run ./app
    expect 2 "ends with status 127" verify --build make --run ./absent
    (cd include && expect 0 "the diff passed" verify --root .. --build 'make -C ..' --run ../app)
    (cd include && expect 2 "does not apply" verify --build make --run ./app)
    describe_tree | diff "$work/before" -
}

test_cmake_build_folder() {
    printf 'cmake_minimum_required(VERSION 3.22)\nproject(app C)\nadd_executable(app main.c)\n' >CMakeLists.txt
    cmake -B build >/dev/null
    describe_tree >"$work/before"
    edit include/answer.h 's/42/43/'
    expect 2 "left out build/CMakeCache.txt" verify --build 'make -C build' --run build/app
    expect 1 "main.c 43" verify --build 'cmake -B build && cmake --build build' --run build/app
    describe_tree | diff "$work/before" -
}

test_links_out_of_the_tree() {
    mkdir -p "$work/linked/tree" "$work/linked/objects" "$work/linked/data"
    pushd "$work/linked/tree" >/dev/null
    echo old | tee ../objects/app ../log >../data/small
    truncate -s 1G ../data/large
    ln -s ../objects ../log ../data ../absent .
    ln -s ../tree/app.sh ../objects/source
    ln -s "$PWD/../objects/app" ../objects/alias
    script 'cat data/small' 'echo ran | tee -a log >absent' ': end'
    printf "all:\n\tcp objects/source \$(PWD)/objects/alias && chmod +x objects/app\n" >Makefile
    (cd .. && describe_tree) >"$work/before"
    edit app.sh 's/: end/echo more/'
    expect 1 "line 2, \`more\`, is not in the original's" verify --build make --run objects/app
    said "shared with your own tree: the target of data"
    said "left out absent, a link that leads nowhere"
    (cd .. && describe_tree) | diff "$work/before" -
    popd >/dev/null
}

# script LINE...: the program that `verify_script` builds.
script() {
    printf '%s\n' '#!/bin/sh' "$@" >app.sh
}

verify_script() {
    verify --build 'cp app.sh app && chmod +x app' --run ./app "$@"
}

test_ways_to_fail() {
    script "read -r word; echo \"\$word\" >result; echo \"\$1\"" ': end'
    edit app.sh 's/: end/exit 3/'
    expect 1 "ends with status 3" verify_script
    edit app.sh 's/: end/kill -TERM $$/'
    expect 1 "status 143 (Terminated)" verify_script
    edit app.sh 's/: end/sleep 60/'
    expect 1 "has not ended after" verify_script --timeout 2
    edit app.sh 's/: end/echo oops >\&2/'
    expect 1 "differs in standard error" verify_script
    edit app.sh "s/echo \"\$1\"/echo/"
    expect 0 "the diff passed" verify_script
    said "note: only one input was tried"
    expect 0 '"inputs": 1' verify_script --run ./app --format json
    said "repeat --run for each kind of input"
    expect 0 '"inputs": 2' verify_script --run './app ""' --format json
    not_said "only one input"
    expect 1 "\`./app other\` differs" verify_script --run './app other'

    echo given | tee input >result
    edit app.sh 's/: end/echo lost >result/'
    expect 1 "result: line 1 is \`lost\`, and the original's is \`given\`" verify_script --stdin input --output result
    edit app.sh 's/>result/>elsewhere/'
    expect 1 "does not write result" verify_script --stdin input --output result
    expect 2 "the original does not write absent" verify_script --output absent
    expect 2 "lies outside the tree" verify_script --output "$work/before"
    [[ -f $work/before ]]
}

test_output_that_varies() {
    script 'mktemp -u name_XXXXXX' 'echo "took 2 s"' 'echo "sum 1.000000"'
    edit app.sh 's/2 s/900 ms/'
    expect 0 "was NOT compared, in 1 line (line 1, \`name_" verify_script
    said "what reads as a time was not compared, in 1 line (line 2, \`took 900 ms\`)"
    edit app.sh 's/1.000000/1.000002/'
    expect 1 "give --tolerance" verify_script
    expect 0 "the diff passed" verify_script --tolerance 1e-5
    expect 0 "the diff passed" verify_script --ignore '^sum'
    expect 0 "the diff passed" verify_script --check 'grep -q "sum 1.0"'
    expect 1 "fails the check" verify_script --check "grep -Fx \"\$(grep sum \"\$CUADVISE_EXPECTED/stdout\")\""
    expect 2 "the original has to pass --check" verify_script --check false
    script ': quiet'
    edit app.sh 's/quiet/silent/'
    expect 0 "ONLY its exit status was compared" verify_script
}

test_measurement() {
    script 'sleep 0.5' 'echo done'
    edit app.sh '/sleep/d'
    expect 0 '"pairs": 3' verify_script --runs 3 --format json
    grep -Eq '"saving_ns": [3-9][0-9]{8},' "$work/output" || fail "expected a saving of half a second"
}

# Each command is also run once without its program, and that run leaves no line.
test_counting_runs() {
    script "echo >>'$work/runs'" 'echo done' ': end'
    edit app.sh 's/end/stop/'
    expect 0 "run 1 of about " verify_script --runs 3 --run './app other'
    said "run 2 of about "
    said " to go"
    local total=$(($(wc -l <"$work/runs") + 2))
    sed -n '/: trying /,$p' "$work/errors" | grep -q "of about $total," || fail "expected a total of $total runs"
}

test_cleaning_up() {
    [[ -z $(ls "$TMPDIR") ]] || fail "a scratch folder was left"
    "$cuadvise" verify --diff "$change" --run ./app --build "echo \$\$ >'$work/builder'; exec sleep 60" 2>/dev/null &
    until [[ -s $work/builder ]]; do sleep 0.1; done
    kill -TERM $!
    local status=0
    wait $! || status=$?
    [[ $status == 143 && -z $(ls "$TMPDIR") && ! -d /proc/$(<"$work/builder") ]] || fail "the signal left something"
    mkdir .git
    expect 0 "kept the scratch folder" verify_script --keep
    [[ -x $(echo "$TMPDIR"/*/patched/app) && ! -e $(echo "$TMPDIR"/*/patched)/.git ]] || fail "expected the copies"
}

# The build stands in for a compiler: its program prints the result, unless the edit named by GUILTY was made.
test_dropping_edits() {
    mkdir demo && cd demo
    cp -r "$examples" .
    cat >build.sh <<'END'
in_loop=$(sed -n '/for (int step/,/^    }/p' examples/heat.cu | grep -c -E "$GUILTY")
printf '#!/bin/sh\n# %s\necho %s\n' "$(cksum <examples/heat.cu)" "$in_loop" >heat
chmod +x heat
END
    local recording=(-i examples/recordings/demo.db)
    local command=("$cuadvise" verify "${recording[@]}" --build 'sh build.sh' --runs 1)
    local others
    mapfile -t others < <("$cuadvise" analyze "${recording[@]}" | sed -n -E 's/.*\[(sync|alloc)\.[a-z]* (.*)\]$/\2/p')

    expect 2 "its command is not trusted. It was: ./heat" "${command[@]}"
    GUILTY=diffuse expect 0 "edits passed" "${command[@]}" --run ./heat
    said "predicted saving"
    "$cuadvise" suggest "${recording[@]}" --patch >"$work/expected" 2>/dev/null
    printed "$work/expected"
    GUILTY=cudaMemcpy expect 1 "dropped the edit at examples/heat.cu:65" "${command[@]}" --run ./heat
    said "finding the edits at fault takes up to 4 more trials"
    "$cuadvise" suggest "${recording[@]}" --patch "${others[@]}" >"$work/expected" 2>/dev/null
    [[ -s $work/expected ]]
    printed "$work/expected"
    GUILTY=CHECK expect 1 '"measured": null' "${command[@]}" --run ./heat --format json
    said '"kind": "alloc.repeated"'
    said '"diff": ""'
    said '"verdict": "failed"'
    GUILTY=cudaMemcpy expect 0 '"verdict": "passed"' "${command[@]}" --run ./heat --format json "${others[@]}" -- -DWIDE
    expect 2 absent.json "${command[@]}" --run ./heat -p absent.json
    (cd .. && expect 0 '"verdict": "no_edits"' "$cuadvise" verify -i "$examples/../tests/recordings/with_cupy.db" \
        --build false --run false --format json)
    expect 2 "lie outside --root" "${command[@]}" --run ./heat --root examples/recordings
    cmp examples/heat.cu "$examples/heat.cu"
}

test_usage() {
    expect 0 "Usage: cuadvise verify" "$cuadvise" verify --help
    expect 2 "say how to build" "$cuadvise" verify
    expect 2 "say how to run" verify --build make
    expect 2 "--runs needs a whole number" verify --build make --runs 1.5
    expect 2 "--tolerance needs a share" verify --build make --tolerance tight
    expect 2 "--timeout needs a number" verify --build make --timeout 0
    expect 2 "--ignore needs a regular expression" verify --build make --ignore '('
    expect 2 "--stdin needs an ordinary file" verify --build make --stdin absent
    expect 2 "--check needs a value" verify --build make --check ''
    expect 2 "verified as a whole" verify --build make --likely
    expect 2 "verified as a whole" verify --build make -- -DWIDE
    expect 2 "takes the place of the comparison" verify --build make --check true --ignore x
    expect 2 "cannot read absent.diff" verify --build make --run ./app --diff absent.diff
    expect 2 "give --root a folder" verify --build make --run ./app --root absent
}

test_compiled_program
test_cmake_build_folder
test_links_out_of_the_tree
test_ways_to_fail
test_output_that_varies
test_measurement
test_counting_runs
test_cleaning_up
test_dropping_edits
test_usage
