#include "analyzer/model/places.h"
#include "cli/common/cli.h"
#include "cli/common/reading.h"
#include "report/common/terminal.h"
#include "report/questions/question_reports.h"
#include "support/map.h"
#include "support/text.h"

enum {
    MOST_NAMES_OFFERED = 12
};

struct offer {
    struct text names;
    struct map seen;
};

static void offer_name(struct offer *offer, const char *name)
{
    if (name[0] == '\0' || offer->seen.count == MOST_NAMES_OFFERED ||
        map_get(&offer->seen, hash_string(name)))
        return;
    map_put(&offer->seen, hash_string(name), 1);
    text_format(&offer->names, "%s%s", offer->names.count > 0 ? ", " : "", name);
}

static void offer_names(struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    struct offer offer = {0};
    array_each (span, &recording->spans) {
        if (span->kind == SPAN_RANGE)
            offer_name(&offer, recording->names.items[span->name]);
    }
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++) {
        for (size_t depth = stack_depth(recording, stack); depth-- > 0;) {
            uint32_t function = stack_frame_at(recording, stack, depth)->function;
            if (stack_frame_is_users(recording, stack, depth))
                offer_name(&offer, short_function_name(&analysis->arena, recording->names.items[function]));
        }
    }
    if (offer.names.count > 0)
        complain("the recording has, for example: %s", text_string(&offer.names));
    text_free(&offer.names);
    map_free(&offer.seen);
}

static int answer_for(struct reading *reading, const char *name)
{
    struct first_call answer = {0};
    bool is_found = name && first_call_find(&answer, &reading->analysis, name);
    if (is_found && reading->wants_json)
        report_first_call_json(stdout, &reading->analysis, &answer);
    else if (is_found)
        report_first_call_text(stdout, &reading->analysis, &answer);
    else if (name)
        complain("no NVTX range is named '%s', and no function of that name used CUDA", name);
    else
        complain(
            "no function makes a context or a module again: name the function or the NVTX range to look at");
    if (!is_found)
        offer_names(&reading->analysis);
    first_call_free(&answer);
    return is_found ? EXIT_DONE : EXIT_BAD_INPUT;
}

static int run(int count, char **arguments)
{
    struct reading reading = {0};
    int status = command_line_read(&first_call_command, &reading, count, arguments);
    if (status != GO_ON)
        return status;
    const char *name = optind < count ? arguments[optind++] : NULL;
    if (!has_no_more_arguments(count, arguments) || !reading_open(&reading))
        return EXIT_BAD_INPUT;
    status = answer_for(&reading, name ? name : first_call_suspect(&reading.analysis));
    reading_close(&reading);
    return status;
}

const struct command first_call_command = {
    .name = "first-call",
    .summary = "tell a function's one-time cost from the set-up that recurs",
    .usages = STRINGS("[OPTION...] [NAME]"),
    .description = "Splits the time of the first and the later calls of a function or an NVTX range, and "
                   "names the lines that make set-up recur. Without a name, it takes the one in which a "
                   "context or a module is made again.",
    .options = reading_only_options,
    .examples = STRINGS("cuadvise first-call process_image", "cuadvise first-call -i serve.db 'request *'"),
    .run = run,
};
