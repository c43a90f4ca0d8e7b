# shellcheck shell=bash
# Completion of cuadvise for bash. It works with or without the package bash-completion.

# COMMAND|WORD|VALUE|DESCRIPTION, which the build takes from the tables of options.
_cuadvise_table='@TABLE@'

# _cuadvise_words COMMAND: its options or, for none, the commands.
_cuadvise_words() {
    local command word
    while IFS='|' read -r command word _; do
        [[ $command == "$1" && $word != operand ]] && echo "$word"
    done <<<"$_cuadvise_table"
}

# _cuadvise_value COMMAND WORD: what this option or the operand takes.
_cuadvise_value() {
    local command word value
    while IFS='|' read -r command word value _; do
        [[ $command == "$1" && $word == "$2" ]] && echo "$value"
    done <<<"$_cuadvise_table"
}

_cuadvise_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# _cuadvise_offer_value VALUE START. Readline's own completion quotes names best, so files are left to it.
_cuadvise_offer_value() {
    case $1 in
    =*) _cuadvise_offer -W "${1#=}" -- "$2" ;;
    kinds) _cuadvise_offer -W "$("${COMP_WORDS[0]/#\~\//$HOME/}" explain 2>/dev/null | cut -d ' ' -f 1)" -- "$2" ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs | invocation)
        compopt -o filenames
        _cuadvise_offer -c -- "$2"
        ;;
    esac
}

# Prints what the current word is: "option", or a VALUE. Bash splits --format=json into three words.
_cuadvise_role() {
    local command=${COMP_WORDS[1]} operand awaited='' word
    operand=$(_cuadvise_value "$command" operand)
    for word in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        if [[ $word == = ]]; then
            continue
        elif [[ $word == -- && $operand == invocation ]]; then
            awaited=invocation
        elif [[ -z $awaited && $word == -?* && $word != -- ]]; then
            awaited=$(_cuadvise_value "$command" "$word")
        elif [[ $word == -- || ${awaited:-$operand} == invocation ]]; then
            echo files
            return
        else
            awaited=
        fi
    done
    if [[ -z $awaited && ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        echo option
    else
        echo "${awaited:-$operand}"
    fi
}

_cuadvise() {
    local start=$2 role
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _cuadvise_offer -W "$(_cuadvise_words '')" -X "$([[ $start == -* ]] || echo '-*')" -- "$start"
        return
    fi
    role=$(_cuadvise_role)
    if [[ $role == option ]]; then
        _cuadvise_offer -W "$(_cuadvise_words "${COMP_WORDS[1]}")" -- "$start"
    else
        _cuadvise_offer_value "$role" "$start"
    fi
}

complete -F _cuadvise cuadvise
