#!/usr/bin/env bash
# Renders every manual page, and compares it with the help text. CMakeLists.txt sets the environment.
set -euo pipefail
command -v man groff >/dev/null && man --version 2>/dev/null | grep -q '^man ' || exit 77
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
cuadvise=$BUILD/bin/cuadvise
export LC_ALL=C.UTF-8 MANWIDTH=80

# renders PAGE
renders() {
    expect 0 "${1^^}(1)" man --warnings -l "$BUILD/packaging/share/man/man1/$1.1"
    [[ ! -s $work/errors ]] || fail "expected no warning"
}

words() {
    tr -d '`' | tr -s ' \n' '\n' | sed 's/:$//' | tr '[:upper:]' '[:lower:]' | grep . | sort -u
}

mapfile -t commands < <("$cuadvise" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' | grep -vx cuadvise)
((${#commands[@]} >= 12)) || fail "expected the list of commands"
renders cuadvise
for text in "${commands[@]/%/(1)}" "EXIT STATUS" "125, 126, 127" ENVIRONMENT CUADVISE_LIBCLANG "SEE ALSO"; do
    said "$text"
done
not_said "](" # of a link in the Markdown

# A line may break after a hyphen, which a very wide page rules out.
for command in "${commands[@]}"; do
    renders "cuadvise-$command"
    said EXAMPLES
    MANWIDTH=2000 renders "cuadvise-$command"
    lost=$(comm -23 <("$cuadvise" "$command" --help | words) <(words <"$work/output") | grep -vx 'usage\|or' || true)
    [[ -z $lost ]] || fail "expected these words of the help text: $lost"
done

renders cuadvise-verify
grep -qx ' *--timeout SECONDS' "$work/output" || fail "expected an option apart from its text"
