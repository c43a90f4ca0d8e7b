#compdef cuadvise
# Completion of cuadvise for zsh.

# COMMAND|WORD|VALUE|DESCRIPTION, which the build takes from the tables of options.
local table='@TABLE@'
local executable=${(Q)words[1]/#\~\//$HOME/}

_cuadvise_kinds() {
    local -a kinds=(${${(f)"$($executable explain 2>/dev/null)"}/ ##/:})
    _describe kind kinds
}

# Sets REPLY to the end of a specification for _arguments, which completes this VALUE.
_cuadvise_action() {
    case $1 in
    \=*) REPLY=":value:(${1#\=})" ;;
    kinds) REPLY=':kind:_cuadvise_kinds' ;;
    files) REPLY=':file:_files' ;;
    folders) REPLY=':folder:_files -/' ;;
    programs) REPLY=':program:_command_names -e' ;;
    invocation) REPLY=':*:::program:_normal' ;;
    other) REPLY=':value:()' ;;
    *) REPLY= ;;
    esac
}

_cuadvise_commands() {
    local row command word value description
    local -a commands
    for row in ${(M)${(f)table}:#\|*}; do
        IFS='|' read -r command word value description <<<$row
        [[ $word != -* || $PREFIX == -* ]] && commands+=("$word:$description")
    done
    _describe command commands
}

_cuadvise_arguments() {
    local row command word value description REPLY
    local -a specifications
    for row in ${(M)${(f)table}:#${words[1]}\|*}; do
        IFS='|' read -r command word value description <<<$row
        _cuadvise_action "$value"
        if [[ $word == operand && $value == invocation ]]; then
            specifications+=('(-):program:_command_names -e' '*::argument:_normal')
        elif [[ $word == operand ]]; then
            specifications+=("*$REPLY")
        else
            [[ $word == --* && -n $value && $value != invocation ]] && word+='='
            specifications+=("*${word}[${description//\]/\\]}]$REPLY")
        fi
    done
    _arguments -S : $specifications
}

if ((CURRENT == 2)); then
    _cuadvise_commands
else
    shift words
    ((CURRENT--))
    _cuadvise_arguments
fi
