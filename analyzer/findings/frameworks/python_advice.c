#include "analyzer/findings/frameworks/python_advice.h"

#include <string.h>

#include "analyzer/findings/frameworks/situation.h"
#include "analyzer/findings/loop_plans.h"
#include "analyzer/model/places.h"
#include "support/text.h"

static const struct advice_row *find_row(const struct advice_table *table, const char *framework,
                                         const struct situation *situation)
{
    array_each (row, table) {
        if (same_string(row->framework, framework) && situation_fits(situation, row))
            return row;
    }
    return NULL;
}

// Such as cudaMallocHost, cublasCreate or at::native::copy_.
static bool names_native_function(struct arena *arena, const char *advice)
{
    const char *word = advice;
    while (*word) {
        size_t length = strspn(word, WORD_CHARACTERS ":");
        if (matches_any(arena_substring(arena, word, length), "cu*[[:upper:]]* *::*"))
            return true;
        word += GREATER(length, 1);
    }
    return false;
}

// Launches can be captured or compiled from outside. Any other call has to change where it is made.
static void point_to_package(struct analysis *analysis, struct finding *finding)
{
    const struct frame *frame = stack_package_frame(analysis->recording, finding->path->stack);
    if (frame && finding->path->operation != OP_LAUNCH)
        finding->advice = arena_format(
            &analysis->arena,
            "%s. The call is made by %s: unless that has an option for it, the fix belongs there",
            finding->advice, frame_package(&analysis->arena, analysis->recording, frame));
}

static const char *describe_step(struct analysis *analysis, const struct loop_step *step)
{
    const struct frame *frame =
        stack_package_frame(analysis->recording, analysis_event(analysis, step->example)->stack);
    if (!frame)
        return step->text;
    return arena_format(&analysis->arena, "%s (in %s)", step->text,
                        frame_package(&analysis->arena, analysis->recording, frame));
}

// A row stands for the last step of a loop's plan, which is the graph.
static const char *after_earlier_steps(struct analysis *analysis, const struct loop_plan *plan,
                                       const char *advice)
{
    if (!plan || plan->step_count < 2)
        return advice;
    advice = arena_format(&analysis->arena, "and then %s", advice);
    for (size_t step = plan->step_count - 1; step-- > 0;)
        advice =
            arena_format(&analysis->arena, "%s; %s", describe_step(analysis, &plan->steps[step]), advice);
    return advice;
}

static void advise(struct analysis *analysis, const struct advice_table *table, struct finding *finding)
{
    const struct framework *framework = stack_framework(analysis->recording, finding->path->stack);
    struct situation situation = situation_of(analysis, finding);
    const struct advice_row *row = framework ? find_row(table, framework->name, &situation) : NULL;
    finding->framework_row = row;
    if (!row && names_native_function(&analysis->arena, finding->advice))
        row = find_row(table, ANY_FRAMEWORK, &situation);
    if (row)
        finding->advice = after_earlier_steps(analysis, finding->loop, row->advice);
    point_to_package(analysis, finding);
}

void advise_python_users(struct analysis *analysis)
{
    struct advice_table table = {0};
    array_each (finding, &analysis->findings) {
        if (!stack_is_pythons(analysis->recording, finding->path->stack))
            continue;
        if (table.count == 0)
            table = advice_table_read(&analysis->arena);
        advise(analysis, &table, finding);
    }
}
