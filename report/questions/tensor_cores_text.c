#include <inttypes.h>
#include <string.h>

#include "analyzer/model/places.h"
#include "analyzer/questions/profile.h"
#include "report/common/terminal.h"
#include "report/questions/tensor_cores_report.h"
#include "support/text.h"
#include "support/units.h"

#define ANSWER_HEADING "Tensor Cores"

enum {
    LONGEST_NAME = 56
};

static const struct {
    const char *label;
    const char *explanation;
} reasons[CODE_STATE_COUNT] = {
    [CODE_NOT_SEEN] = {"code not seen",
                       "no module that could be read during the recording holds this kernel"},
    [CODE_OTHER_GPU] = {"newer GPU", "cuadvise does not know the instructions of this architecture"},
    [CODE_CALLS_UNKNOWN] = {"calls a pointer",
                            "it has none itself, but the pointer may lead to a function that has some"},
    [CODE_AMBIGUOUS] = {"shared name", "several kernels have this name, and their machine code differs"},
};

// "HMMA (FP16), DMMA (FP64)"
static const char *instruction_list(struct arena *arena, uint32_t instructions)
{
    const char *list = "";
    for (const struct matrix_instruction_name *name = matrix_instruction_names; name->family; name++) {
        if (instructions & name->instruction)
            list = arena_format(arena, "%s%s%s (%s)", list, list[0] ? ", " : "", name->family, name->inputs);
    }
    return list;
}

static const char *measured_answer(struct arena *arena, const struct kernel_use *kernel)
{
    const char *list = instruction_list(arena, kernel->matrix_instructions);
    if (kernel->active_launches == 0 && kernel->answer == CONTAINS_SOME)
        return arena_format(arena, "contains %s, but they did not run", list);
    if (kernel->active_launches == 0)
        return kernel->answer == CONTAINS_NONE ? "no" : "did not run";
    const char *ran = kernel->active_launches == kernel->measured_launches
                          ? "ran"
                          : arena_format(arena, "ran in %u of %u launches", kernel->active_launches,
                                         kernel->measured_launches);
    if (kernel->answer == CONTAINS_NONE)
        return arena_format(arena, "%s, though the recorded code has none", ran);
    return kernel->answer == CONTAINS_SOME ? arena_format(arena, "%s: %s", ran, list) : ran;
}

static const char *answer(struct arena *arena, const struct tensor_core_use *use,
                          const struct kernel_use *kernel)
{
    if (kernel->measured_launches > 0)
        return measured_answer(arena, kernel);
    if (kernel->answer == CONTAINS_NONE)
        return "no";
    if (kernel->answer == CONTAINS_UNKNOWN)
        return arena_format(arena, "unknown: %s", reasons[kernel->state].label);
    return arena_format(arena, "yes: %s%s", instruction_list(arena, kernel->matrix_instructions),
                        use->is_measured ? ", not measured" : "");
}

// A library's kernels often differ only in their template arguments, so those stay.
static const char *shown_name(struct arena *arena, const char *name)
{
    if (!strchr(name, '<'))
        name = short_function_name(arena, name);
    else if (starts_with(name, "void "))
        name += strlen("void ");
    return strlen(name) > LONGEST_NAME ? arena_format(arena, "%.*s...", LONGEST_NAME - 3, name) : name;
}

static const char *share(struct arena *arena, const struct tensor_core_use *use, int64_t part_ns)
{
    return arena_string(arena, PERCENTAGE(part_ns, GREATER(use->total_ns, 1)));
}

static void print_summary(FILE *out, struct arena *arena, const struct tensor_core_use *use)
{
    int64_t containing_ns = use->answer_ns[CONTAINS_SOME];
    int64_t unknown_ns = use->answer_ns[CONTAINS_UNKNOWN];
    if (containing_ns > 0)
        print_line(
            out,
            "%s of the GPU's kernel time (%s of %s) is in kernels that contain Tensor Core instructions.",
            share(arena, use, containing_ns), DURATION(containing_ns), DURATION(use->total_ns));
    else
        print_line(
            out, "None of the GPU's kernel time (%s) is %sin kernels that contain Tensor Core instructions.",
            DURATION(use->total_ns), unknown_ns > 0 ? "known to be " : "");
    if (unknown_ns > 0)
        print_line(out, "For %s of that time (%s), the machine code gives no answer.",
                   share(arena, use, unknown_ns), DURATION(unknown_ns));
    if (!use->is_measured)
        return;
    if (use->active_ns > 0)
        print_line(out,
                   "%s (%s) is in kernels that ran them, by the counters of each kernel's first launches.",
                   share(arena, use, use->active_ns), DURATION(use->active_ns));
    else
        print_line(out, "No kernel that was measured ran any, by the counters of its first launches.");
    if (use->measured_ns < use->total_ns)
        print_line(out, "%s (%s) is in kernels that were not measured.",
                   share(arena, use, use->total_ns - use->measured_ns),
                   DURATION(use->total_ns - use->measured_ns));
}

static void print_kernels(FILE *out, struct arena *arena, const struct tensor_core_use *use)
{
    int width = (int)strlen(ANSWER_HEADING);
    array_each (kernel, &use->kernels)
        width = GREATER(width, (int)strlen(answer(arena, use, kernel)));
    print_line(out, "%7s %6s %9s  %-*s  %s", "time", "share", "launches", width, ANSWER_HEADING, "kernel");
    array_each (kernel, &use->kernels) {
        const char *time = DURATION(kernel->total_ns);
        int time_width = 7 + (strstr(time, "µ") != NULL); // it takes two bytes, and one column
        print_line(out, "%*s %6s %9" PRIu64 "  %-*s  %s", time_width, time,
                   share(arena, use, kernel->total_ns), kernel->launches, width, answer(arena, use, kernel),
                   name_at_site(arena, use->recording, shown_name(arena, kernel->name), kernel->site));
    }
}

static void print_reasons(FILE *out, const struct tensor_core_use *use)
{
    bool is_explained[CODE_STATE_COUNT] = {0};
    const char *gap = "\n";
    array_each (kernel, &use->kernels) {
        if (kernel->answer != CONTAINS_UNKNOWN || kernel->measured_launches > 0 ||
            is_explained[kernel->state])
            continue;
        fprintf(out, "%s%s: %s.\n", gap, reasons[kernel->state].label, reasons[kernel->state].explanation);
        is_explained[kernel->state] = true;
        gap = "";
    }
}

void report_tensor_cores_text(FILE *out, const struct tensor_core_use *use, bool has_tried_measuring)
{
    if (use->kernels.count == 0) {
        print_line(out, "No kernel ran in this recording.");
        return;
    }
    struct arena arena = {0};
    print_summary(out, &arena, use);
    fputc('\n', out);
    print_kernels(out, &arena, use);
    print_reasons(out, use);
    if (!has_tried_measuring && use->answer_ns[CONTAINS_NONE] < use->total_ns)
        fputs("\nTo learn from the GPU's counters whether they ran, add --measure PROGRAM [ARG...].\n", out);
    arena_free(&arena);
}
