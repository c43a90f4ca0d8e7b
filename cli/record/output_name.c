#include "cli/record/output_name.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/common/cli.h"
#include "launchers.h"
#include "support/path.h"

// Returns where the pattern goes on, or NULL.
static const char *append_variable(struct arena *arena, struct text *name, const char *field)
{
    const char *end = strchr(field, '}');
    const char *variable = end ? arena_substring(arena, field, (size_t)(end - field)) : NULL;
    if (variable && getenv(variable)) {
        text_append(name, getenv(variable));
        return end + 1;
    }
    if (variable)
        complain(
            "the output's name asks for %s, which is not set: with MPI, put `cuadvise record` after mpirun",
            variable);
    else
        complain("the output's name has a %%q{ without its }");
    return NULL;
}

static const char *append_field(struct arena *arena, struct text *name, const char *field, int pid)
{
    char host[256] = "";
    if (starts_with(field, "%q{"))
        return append_variable(arena, name, field + strlen("%q{"));
    if (field[1] == 'p') {
        text_format(name, "%d", pid);
    } else if (field[1] == 'h') {
        gethostname(host, sizeof host - 1);
        text_append(name, host);
    } else if (field[1] == '%') {
        text_append(name, "%");
    } else {
        complain("the output's name has %.2s: use %%p, %%h, %%q{VARIABLE}, or %%%% for a percent sign",
                 field);
        return NULL;
    }
    return field + 2;
}

static const char *with_rank(struct arena *arena, const char *name, unsigned rank)
{
    const char *dot = strrchr(path_name(name), '.');
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return arena_format(arena, "%.*s.%u%s", stem, name, rank, name + stem);
}

const char *output_name_expand(struct arena *arena, const char *pattern, int pid)
{
    bool tells_ranks_apart = strstr(pattern, "%p") || strstr(pattern, "%q");
    struct launched_rank rank = rank_from_launcher();
    struct text name = {0};
    const char *next = pattern;
    while (next && *next) {
        if (*next == '%')
            next = append_field(arena, &name, next, pid);
        else
            text_append_bytes(&name, next++, 1);
    }
    const char *result = next ? arena_string(arena, text_string(&name)) : NULL;
    text_free(&name);
    return result && rank.job_size > 0 && !tells_ranks_apart ? with_rank(arena, result, rank.number) : result;
}
