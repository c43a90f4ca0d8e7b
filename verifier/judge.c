#include "verifier/judge.h"

#include <signal.h>
#include <string.h>

#include "support/units.h"

#define ADVICE "set the bar with --tolerance, --ignore or --check"

struct hearing {
    struct runner *runner;
    struct arena *arena;
    const struct evidence *evidence;
    enum standard standard;
    caveat_list *caveats;
};

const char *describe_end(struct arena *arena, const struct observation *run)
{
    if (run->process.timed_out)
        return arena_format(arena, "has not ended after %s (see --timeout)",
                            DURATION(run->process.duration_ns));
    int signal_number = run->process.status - 128;
    const char *cause = signal_number > 0 && signal_number < SIGRTMIN
                            ? arena_format(arena, " (%s)", strsignal(signal_number))
                            : "";
    const struct text *errors = run->outputs[STANDARD_ERROR];
    return arena_format(arena, "ends with status %d%s%s", run->process.status, cause,
                        errors ? quote_last_lines(arena, errors) : "");
}

static const char *describe_leniency(struct arena *arena, enum leniency leniency,
                                     const struct lenient_lines *lines)
{
    const char *where = lines->example ? arena_format(arena, "in %zu line%s (%s)", lines->count,
                                                      PLURAL(lines->count), lines->example)
                                       : "";
    switch (leniency) {
    case LENIENCY_TIME:
        return arena_format(arena, "what reads as a time was not compared, %s", where);
    case LENIENCY_NEAR:
        return arena_format(arena,
                            "numbers vary a little between runs of the original, %s, and only had to stay "
                            "near their range: " ADVICE,
                            where);
    case LENIENCY_VARIES:
        return arena_format(
            arena,
            "what varies between runs of the original was NOT compared, %s: if it is a result, " ADVICE,
            where);
    case LENIENCY_ORDER:
        return "the order of lines varies between runs of the original, and was not compared";
    default:
        return "binary data varies between runs of the original, and was NOT compared: give --check";
    }
}

// Of the caveats about one thing, the one that covers most is kept.
static void add_caveat(struct hearing *hearing, size_t output, enum leniency leniency,
                       const struct lenient_lines *lines)
{
    const char *shown = hearing->evidence->command.shown;
    struct caveat caveat = {
        .key = hash_pair(hash_string(shown), output * LENIENCY_COUNT + leniency),
        .line_count = lines->count,
        .text = arena_format(hearing->arena, "%s of `%s`: %s", runner_output_name(hearing->runner, output),
                             shown, describe_leniency(hearing->arena, leniency, lines)),
    };
    array_each (known, hearing->caveats) {
        if (known->key == caveat.key) {
            *known = known->line_count < caveat.line_count ? caveat : *known;
            return;
        }
    }
    array_push(hearing->caveats, caveat);
}

static struct comparison compare_with_originals(struct hearing *hearing, size_t output,
                                                const struct text *contents)
{
    const struct evidence *evidence = hearing->evidence;
    ARRAY(const struct text *) outputs = {0};
    array_each (run, &evidence->plain) {
        if (run->outputs[output])
            array_push(&outputs, run->outputs[output]);
    }
    size_t plain_count = outputs.count;
    array_each (run, &evidence->delayed) {
        if (run->outputs[output])
            array_push(&outputs, run->outputs[output]);
    }
    struct references references = {outputs.items, outputs.count,
                                    hearing->standard == STANDARD_PLAIN ? plain_count : outputs.count};
    struct comparison comparison =
        compare_output(hearing->arena, &hearing->runner->workspace->request->rules, &references, contents);
    array_free(&outputs);
    return comparison;
}

static const char *judge_output(struct hearing *hearing, size_t output, const struct text *contents)
{
    const char *name = runner_output_name(hearing->runner, output);
    bool is_expected = hearing->evidence->plain.items[0].outputs[output];
    if (!contents)
        return is_expected ? arena_format(hearing->arena, "does not write %s", name) : NULL;
    if (!is_expected)
        return arena_format(hearing->arena, "writes %s, which the original does not", name);
    struct comparison comparison = compare_with_originals(hearing, output, contents);
    if (comparison.mismatch)
        return arena_format(hearing->arena, "differs in %s: %s", name, comparison.mismatch);
    for (enum leniency leniency = 0; hearing->caveats && leniency < LENIENCY_COUNT; leniency++) {
        if (comparison.lenient[leniency].count > 0)
            add_caveat(hearing, output, leniency, &comparison.lenient[leniency]);
    }
    return NULL;
}

bool judge_run(struct runner *runner, const struct evidence *evidence, enum standard standard,
               const struct observation *run, caveat_list *caveats, const char **mismatch,
               struct error *error)
{
    struct hearing hearing = {runner, &runner->workspace->arena, evidence, standard, caveats};
    const struct observation *expected = &evidence->plain.items[0];
    *mismatch = NULL;
    if (run->process.timed_out || run->process.status != expected->process.status) {
        *mismatch = describe_end(hearing.arena, run);
        return true;
    }
    if (runner->workspace->request->check_command) {
        const char *failure;
        bool ran = runner_check(runner, &evidence->command, expected, run, &failure, error);
        *mismatch = failure ? arena_format(hearing.arena, "fails the check%s", failure) : NULL;
        return ran;
    }
    for (size_t output = 0; !*mismatch && output < runner_output_count(runner); output++)
        *mismatch = judge_output(&hearing, output, run->outputs[output]);
    return true;
}
