# Completion of cuadvise for fish.

# COMMAND|WORD|VALUE|DESCRIPTION, which the build takes from the tables of options.
set -g __cuadvise_table '@TABLE@'

# __cuadvise_value COMMAND WORD: what this option or the operand takes.
function __cuadvise_value
    set -l start (string escape --style=regex -- "$argv[1]|$argv[2]|")
    string split \n -- $__cuadvise_table | string replace -rf -- "^$start([^|]*).*" '$1'
end

# Whether the line has reached the arguments of another program.
function __cuadvise_is_past_program
    set -l words (commandline -opc)
    set -l operand (__cuadvise_value "$words[2]" operand)
    set -l awaited
    for word in $words[3..]
        if test -z "$awaited"; and string match -q -- '-?*' $word
            set awaited (__cuadvise_value $words[2] $word)
        else if test "$awaited" = invocation; or test -z "$awaited" -a "$operand" = invocation
            return 0
        else
            set awaited
        end
    end
    return 1
end

function __cuadvise_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"; and not __cuadvise_is_past_program
end

function __cuadvise_kinds
    set -l executable (commandline -opc)[1]
    $executable explain 2>/dev/null | string replace -r ' +' \t
end

# Prints the arguments with which `complete` offers this VALUE, one on each line.
function __cuadvise_offer
    switch $argv[1]
        case '=*'
            printf '%s\n' -f -a (string sub -s 2 -- $argv[1])
        case kinds
            printf '%s\n' -f -a '(__cuadvise_kinds)'
        case files
            printf '%s\n' -F
        case folders
            printf '%s\n' -f -a '(__fish_complete_directories)'
        case programs invocation
            printf '%s\n' -F -a '(__fish_complete_command)'
        case '*'
            printf '%s\n' -f
    end
end

for row in (string split \n -- $__cuadvise_table)
    set -l cells (string split '|' -- $row)
    set -l specification -c cuadvise -n "__cuadvise_command_is $cells[1]" -d $cells[4]
    switch $cells[2]
        case '--*'
            set -a specification -l (string sub -s 3 -- $cells[2])
        case '-*'
            set -a specification -s (string sub -s 2 -- $cells[2])
        case operand
            complete $specification (__cuadvise_offer $cells[3])
            continue
        case '*'
            set -a specification -f -a $cells[2]
    end
    if test -n "$cells[3]"
        set -a specification -r (__cuadvise_offer $cells[3])
    end
    complete $specification
end
