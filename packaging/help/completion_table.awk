# After read_help.awk: prints the rows from which every shell completes, as COMMAND|WORD|VALUE|DESCRIPTION.
#
#   COMMAND   empty for what may follow `cuadvise` itself
#   WORD      a command, an option, or "operand"
#   VALUE     what the option or operand takes: empty for an option without a value, or one of
#               files, folders, programs
#               invocation      a program, and then its own arguments to the end of the line
#               kinds           of findings, which `cuadvise explain` lists
#               =WORD WORD...   one of these
#               other           nothing that can be completed

function row(word, value, description) {
    gsub(/ *\([^)]*\)/, "", description)
    sub(/([;:]|\. ).*/, "", description)
    gsub(/\|/, "/", description)
    print command "|" word "|" value "|" description
}

# From a text such as "text (the default), json, or csv as another tool writes it".
function choices(description,    count, phrases, i, list) {
    sub(/^the form of the report: /, "", description)
    gsub(/ *\([^)]*\)/, "", description)
    sub(/([;:]|\. ).*/, "", description)
    count = split(description, phrases, /,? or |, /)
    for (i = 1; i <= count; i++) {
        sub(/ .*/, "", phrases[i])
        list = list (i > 1 ? " " : "=") phrases[i]
    }
    return list
}

function value_of(name, otherwise) {
    if (name ~ /^PROGRAM .*ARG/)
        return "invocation"
    if (name ~ /^(PROGRAM|COMMAND)/)
        return "programs"
    if (name ~ /^(FILE|PATH|RECORDING)/)
        return "files"
    if (name ~ /^FOLDER/)
        return "folders"
    if (name ~ /^KIND/)
        return "kinds"
    return name ~ /^(ID|NAME)/ || name == "" ? "other" : otherwise
}

function option_rows(header, description,    name, value, count, spellings, i) {
    match(header, /^-[-A-Za-z0-9]*(, -[-A-Za-z0-9]*)*/)
    count = split(substr(header, 1, RLENGTH), spellings, ", ")
    name = substr(header, RLENGTH + 1)
    if (sub(/^ /, "", name))
        value = name == "FORMAT" ? choices(description) : value_of(name, "other")
    for (i = 1; i <= count; i++)
        row(spellings[i], value, description)
}

function operand_row(usage) {
    sub(/^cuadvise [^ ]+/, "", usage)
    gsub(/\[(OPTION|-)[^][]*(\[[^][]*\])?\]/, "", usage)
    gsub(/ -[-a-z]+( [A-Z]+)?/, "", usage)
    gsub(/[][]/, "", usage)
    row("operand", value_of(trimmed(usage), "files"), "")
}

END {
    if (command == "") {
        for (i = 1; i <= command_count; i++)
            row(command_name[i], "", command_summary[i])
        row("--version", "", "print the version")
    } else {
        for (item = 1; item <= item_count; item++) {
            if (kind[item] == "option" && term[item] !~ /--help/)
                option_rows(term[item], text[item])
            if (kind[item] == "usage" && !has_operand++)
                operand_row(text[item])
        }
    }
    row("--help", "", "print the help")
}
