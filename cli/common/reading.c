#include "cli/common/reading.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "analyzer/findings/analyze.h"
#include "analyzer/findings/omissions.h"
#include "analyzer/model/helper_threads.h"
#include "cli/common/cli.h"
#include "cli/common/spool_folder.h"
#include "report/common/terminal.h"
#include "support/path.h"
#include "support/progress.h"
#include "support/words.h"

enum {
    MOST_LISTED_INPUTS = 3 // in a command that is suggested
};

bool reading_add_input(struct reading *reading, const char *pattern)
{
    if (reading->pattern_count == MAX_INPUT_OPTIONS) {
        complain("more than %d recordings were named: give a pattern in quotes, as in -i 'rank*.db'",
                 MAX_INPUT_OPTIONS);
        return false;
    }
    reading->patterns[reading->pattern_count++] = pattern;
    return true;
}

bool reading_add_operands(struct reading *reading, int count, char **arguments)
{
    for (; optind < count; optind++) {
        if (!reading_add_input(reading, arguments[optind]))
            return false;
    }
    return true;
}

bool reading_take_input(void *reading, const struct given_option *given)
{
    return reading_add_input(reading, given->value);
}

bool reading_take_format(void *reading, const struct given_option *given)
{
    ((struct reading *)reading)->wants_json = same_string(given->value, "json");
    return true;
}

const char *reading_format_name(size_t index)
{
    static const char *const names[] = {"text", "json"};
    return index < COUNT_OF(names) ? names[index] : NULL;
}

struct reading_job {
    struct reading reading;
};

const struct option_row reading_only_options[] = {
    INPUT_OPTION(reading_job, reading),
    FORMAT_OPTION(reading_job, reading),
    {0},
};

bool has_no_more_arguments(int count, char **arguments)
{
    if (optind < count)
        complain("unexpected argument '%s': name a recording with -i FILE", arguments[optind]);
    return optind == count;
}

// A file's own name comes before what it would match. A pattern that matches nothing is left to fail as a
// name.
static void expand(struct arena *arena, const char *pattern, string_array *paths)
{
    glob_t found = {0};
    if (path_is_file(pattern) || glob(pattern, 0, NULL, &found) != 0)
        array_push(paths, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        array_push(paths, arena_string(arena, found.gl_pathv[i]));
    globfree(&found);
}

string_array reading_list_paths(struct arena *arena, const struct reading *reading)
{
    string_array paths = {0};
    for (size_t i = 0; i < reading->pattern_count; i++)
        expand(arena, reading->patterns[i], &paths);
    if (paths.count == 0)
        array_push(&paths, DEFAULT_RECORDING);
    return paths;
}

static bool load(struct reading *reading)
{
    struct arena arena = {0};
    struct error error;
    string_array paths = reading_list_paths(&arena, reading);
    bool loaded = recordings_load(&reading->recording, &reading->other_ranks, &paths, &error);
    reading->path = arena_string(&reading->recording.arena, paths.items[0]);
    if (!loaded) {
        complain("%s", error.message);
        spool_folder_mention_leftovers(reading->path);
    }
    array_free(&paths);
    arena_free(&arena);
    return loaded;
}

static void analyze(struct reading *reading)
{
    progress_begin();
    helper_threads_borrow_frames(&reading->recording);
    analysis_judge(&reading->analysis, &reading->recording);
    reading->analysis.other_ranks = reading->other_ranks.items;
    reading->analysis.other_rank_count = reading->other_ranks.count;
    struct overview_survey *survey = reading->wants_overview ? overview_start(&reading->analysis) : NULL;
    analysis_find_waste(&reading->analysis);
    if (survey)
        reading->overview = overview_finish(survey, &reading->analysis);
    progress_end();
}

bool reading_open(struct reading *reading)
{
    if (!load(reading)) {
        rank_summaries_free(&reading->other_ranks);
        recording_free(&reading->recording);
        return false;
    }
    analyze(reading);
    if (reading->hides_warnings)
        return true;
    array_each (omission, &reading->analysis.omissions) {
        bool is_unasked = same_string(omission->cause, ESTIMATED_WORK_CAUSE) && !reading->tells_of_estimates;
        if (omission->path || is_unasked || (reading->shows_not_judged && omission_hides_something(omission)))
            continue;
        if (reading->names_recording_in_warnings)
            complain("warning: %s: %s", reading->path, omission->text);
        else
            complain("warning: %s", omission->text);
    }
    return true;
}

void reading_close(struct reading *reading)
{
    analysis_free(&reading->analysis);
    rank_summaries_free(&reading->other_ranks);
    recording_free(&reading->recording);
}

const char *reading_first_path(const struct reading *reading)
{
    if (reading->path)
        return reading->path;
    return reading->pattern_count > 0 ? reading->patterns[0] : DEFAULT_RECORDING;
}

const struct finding *reading_find(const struct reading *reading, const char *id)
{
    array_each (finding, &reading->analysis.findings) {
        if (same_string(finding->id, id))
            return finding;
    }
    complain("no finding has the ID '%s': `cuadvise analyze` shows each in brackets, after its kind", id);
    return NULL;
}

// The shell has expanded a pattern such as cuadvise.*.db. NULL unless one stands for exactly these files.
static const char *common_pattern(struct arena *arena, const struct reading *reading)
{
    const char *first = reading->patterns[0];
    const char *end = first + strlen(first);
    while (end > first && !isdigit((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > first && isdigit((unsigned char)start[-1]))
        start--;
    const char *pattern = arena_format(arena, "%.*s*%s", (int)(start - first), first, end);
    string_array paths = {0};
    expand(arena, pattern, &paths);
    bool is_exact = paths.count == reading->pattern_count;
    for (size_t i = 0; is_exact && i < paths.count; i++)
        is_exact = fnmatch(pattern, reading->patterns[i], FNM_PATHNAME) == 0;
    array_free(&paths);
    return is_exact ? pattern : NULL;
}

const char *reading_options(struct reading *reading)
{
    struct arena *arena = &reading->analysis.arena;
    if (reading->pattern_count <= 1)
        return reading->pattern_count == 0 ? "" : recording_option(arena, reading->patterns[0]);
    const char *pattern = reading->pattern_count > MOST_LISTED_INPUTS ? common_pattern(arena, reading) : NULL;
    if (pattern)
        return recording_option(arena, pattern);
    struct text options = {0};
    for (size_t i = 0; i < reading->pattern_count; i++)
        text_format(&options, " -i %s", quote_word(arena, reading->patterns[i]));
    const char *result = arena_string(arena, text_string(&options));
    text_free(&options);
    return result;
}
