#!/usr/bin/env bash
# Presses Tab in a real shell. CMakeLists.txt sets the environment.
# Usage: completion_test.sh bash|zsh|fish
set -euo pipefail
shell=$1
command -v "$shell" >/dev/null && command -v python3 >/dev/null || exit 77
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/expect.sh
source "$here/../expect.sh"
export HOME=$work XDG_CONFIG_HOME=$work XDG_DATA_HOME=$work INPUTRC=/dev/null PATH=$work/bin:$PATH

# The kinds of finding are made up, which shows that the scripts ask the command for them.
mkdir "$work/bin"
cat >"$work/bin/cuadvise" <<'END'
#!/bin/sh
case $* in
explain) printf '%s\n' "made.up      a kind" "other.kind   another" ;;
*) exec "$BUILD/bin/cuadvise" "$@" ;;
esac
END
cat >"$work/bin/show" <<'END'
#!/bin/sh
shift $(($# > 0))
IFS=,
echo "<<$*>>"
END
touch "$work/bin/solver-on-path" "my run.db" own-app spool.txt
chmod +x "$work"/bin/* own-app
mkdir spool-folder
ln -s "$BUILD/packaging/share" "$work/share"

declare -A setups=(
    [bash]="source ~/share/bash-completion/completions/cuadvise"
    [zsh]="bindkey -e; unsetopt auto_remove_slash; fpath[1,0]=~/share/zsh/site-functions; autoload compinit; compinit -u"
    [fish]="source ~/share/fish/vendor_completions.d/cuadvise.fish"
)

# What is typed after `cuadvise`, and the words that it becomes.
cat >"$work/cases" <<'END'
ana|analyze
tens|tensor-cores
--vers|--version
explain mad|explain,made.up
explain --framework py|explain,--framework,pytorch
analyze --fail-on mad|analyze,--fail-on,made.up
run --without gr|run,--without,graphs
run -q solver-on|run,-q,solver-on-path
export -o my|export,-o,my run.db
diff my|diff,my run.db
record --lig|record,--light
record solver-on|record,solver-on-path
record -o x.db --light ./own|record,-o,x.db,--light,./own-app
record --light -- solver-on|record,--light,--,solver-on-path
record ./own-app my|record,./own-app,my run.db
record ./own-app --lig|record,./own-app,--lig
analyze --format js|analyze,--format,json
analyze --format=js|analyze,--format=json
analyze --all my|analyze,--all,my run.db
profile --format c|profile,--format,csv
overlap --format cs|overlap,--format,cs
suggest -i my|suggest,-i,my run.db
suggest -i x.db --pat|suggest,-i,x.db,--patch
suggest 3f9a1c --lik|suggest,3f9a1c,--likely
suggest my|suggest,my
verify --runs my|verify,--runs,my
verify --root spo|verify,--root,spool-folder/
import spo|import,spool-folder/
tensor-cores --measure solver-on|tensor-cores,--measure,solver-on-path
doctor ./own|doctor,./own-app
END
cut -d '|' -f 1 "$work/cases" | sed 's/^/cuadvise /' >"$work/typed"
expect 0 "" python3 "$here/type_in_shell.py" "$shell" "${setups[$shell]}" <"$work/typed"
cut -d '|' -f 2 "$work/cases" | diff - "$work/output" || fail "expected other completions"

# Every format that is offered is one that the command knows.
grep -E '^[a-z-]+\|--format\|=' "$BUILD/packaging/share/bash-completion/completions/cuadvise" >"$work/formats"
while IFS='|' read -r command _ formats _; do
    for format in ${formats#=}; do
        expect 0 "Usage:" cuadvise "$command" --format "$format" --help
    done
done <"$work/formats"
