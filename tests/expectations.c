#include "expectations.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/findings/explanation.h"
#include "support/path.h"

struct expectation {
    const char *file;
    unsigned first_line; // of the statement
    unsigned last_line;
    char word[64];
    char reason[64];
};

static bool passes(const struct recording *recording, const struct call_path *path,
                   const struct expectation *expected)
{
    for (size_t depth = 0; depth < stack_depth(recording, path->stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, path->stack, depth);
        if (frame->line >= expected->first_line && frame->line <= expected->last_line &&
            same_string(path_name(recording->files.items[frame->file].path), expected->file))
            return true;
    }
    return false;
}

static bool has_finding(const struct analysis *analysis, const struct expectation *expected,
                        const char *kinds)
{
    array_each (finding, &analysis->findings) {
        if (matches_any(finding->detector->kind, kinds) &&
            passes(analysis->recording, finding->path, expected))
            return true;
    }
    return false;
}

// Whether at least half of a path's calls have the state, and the reason if one is named.
static bool has_verdicts(const struct analysis *analysis, const struct expectation *expected)
{
    array_each (path, &analysis->paths.list) {
        struct path_verdicts verdicts = count_verdicts(analysis, path);
        size_t count = 0;
        for (int reason = 0; reason < REASON_COUNT; reason++) {
            if (same_string(verdict_state_name(reason_state(reason)), expected->word) &&
                (expected->reason[0] == '\0' || same_string(reason_name(reason), expected->reason)))
                count += verdicts.by_reason[reason].count;
        }
        if (2 * count >= path->count && passes(analysis->recording, path, expected))
            return true;
    }
    return false;
}

static bool is_met(const struct analysis *analysis, const struct expectation *expected)
{
    if (strchr(expected->word, '.'))
        return has_finding(analysis, expected, expected->word);
    bool is_called_needless =
        has_finding(analysis, expected, "sync.unnecessary copy.duplicate copy.round_trip *.unread");
    return has_verdicts(analysis, expected) &&
           (same_string(expected->word, "needless") || !is_called_needless);
}

static bool ends_statement(const char *line, size_t length, bool is_python)
{
    return is_python || length == 0 || memchr(line, ';', length) || strchr("{}", line[length - 1]) ||
           line[strspn(line, " ")] == '#';
}

int check_expectations(struct analysis *analysis, const char *source_path, const char *function)
{
    struct text source = {0};
    struct expectation expected = {.file = path_name(source_path), .first_line = 1};
    int stated = 0;
    int missed = 0;
    bool is_wanted = !function;
    file_read(source_path, &source);
    for (const char *next = text_string(&source); *next; next += strcspn(next, "\n") + 1) {
        const char *line = arena_substring(&analysis->arena, next, strcspn(next, "\n"));
        const char *comment = strstr(line, " //! ");
        expected.last_line++;
        expected.reason[0] = '\0';
        if (function && starts_with(line, "SCENARIO("))
            is_wanted = starts_with(line + strlen("SCENARIO("), function);
        if (is_wanted && comment && sscanf(comment, " //! %63s %63s", expected.word, expected.reason) > 0) {
            stated++;
            if (!is_met(analysis, &expected)) {
                fprintf(stderr, "%s:%u: expected %s %s\n", source_path, expected.last_line, expected.word,
                        expected.reason);
                missed++;
            }
        }
        if (ends_statement(line, strlen(line), ends_with(source_path, ".py")))
            expected.first_line = expected.last_line + 1;
    }
    text_free(&source);
    if (stated == 0)
        fprintf(stderr, "%s states nothing\n", source_path);
    return stated == 0 ? 1 : missed;
}
