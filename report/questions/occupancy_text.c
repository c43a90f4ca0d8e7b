#include "analyzer/model/places.h"
#include "report/common/terminal.h"
#include "report/questions/question_reports.h"
#include "support/units.h"

enum {
    MOST_KERNELS_SHOWN = 15
};

static void print_verdict(FILE *out, const struct concurrency *concurrency)
{
    const char *share =
        PERCENTAGE(concurrency->state_ns[concurrency->limit], GREATER(concurrency->span_ns, 1));
    const char *resource = resource_name(concurrency->scarcest);
    if (concurrency->limit == GPU_FULL && 2 * concurrency->parallel_ns > concurrency->span_ns)
        print_line(out, "The kernels share the GPU, and together they fill it for %s of that time.", share);
    else if (concurrency->limit == GPU_FULL)

        print_line(out,
                   "The GPU is the limit: one kernel fills it, and for %s of that time it was out of %s.",
                   share, resource);
    else if (concurrency->limit == GPU_STREAM_ORDER)
        print_line(out,
                   "The order within streams is the limit: for %s of that time the GPU had room, and kernels "
                   "were queued behind other work.",
                   share);
    else
        print_line(out,
                   "The host is the limit: for %s of that time the GPU had room, and no further kernel had "
                   "been launched.",
                   share);
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        if (concurrency->kept_waiting_ns[i] > concurrency->span_ns / 100)
            print_line(out, "Kernels that were ready waited %s in all for %s.",
                       DURATION(concurrency->kept_waiting_ns[i]), resource_name(i));
    }
    if (concurrency->stream_gain_ns > concurrency->span_ns / 50)
        print_line(out, "More streams could gain up to %s, if the queued kernels are independent.",
                   DURATION(concurrency->stream_gain_ns));
    else
        print_line(out, "More streams would gain nothing.");
}

static void print_kernels(FILE *out, struct analysis *analysis, const struct concurrency *concurrency)
{
    print_line(out, "%8s %8s %8s %7s %9s %6s %8s  %-16s %s", "time", "launches", "blocks", "threads",
               "occupancy", "waves", "GPU held", "blocks an SM", "kernel");
    for (size_t i = 0; i < LESSER(concurrency->kernels.count, MOST_KERNELS_SHOWN); i++) {
        const struct kernel_total *kernel = &concurrency->kernels.items[i];
        const struct footprint *footprint = &kernel->footprint;
        const char *time = DURATION(kernel->time_ns);
        print_line(
            out, "%*s %8zu %8.0f %7u %8.0f%% %6.2f %7.0f%%  %-16s %s", CELL(8, time), kernel->launches,
            kernel->blocks, kernel->example->block_threads, 100 * footprint->occupancy, footprint->waves,
            100 * footprint->share,
            arena_format(&analysis->arena, "%u, %s", footprint->blocks_per_multiprocessor,
                         resource_name(footprint->limit)),
            short_function_name(&analysis->arena, analysis->recording->names.items[kernel->example->name]));
    }
    if (concurrency->kernels.count > MOST_KERNELS_SHOWN)
        print_line(out, "and %zu shorter ones, which --format json lists",
                   concurrency->kernels.count - MOST_KERNELS_SHOWN);
}

void report_occupancy_text(FILE *out, struct analysis *analysis, const struct concurrency *concurrency)
{
    if (concurrency->kernels.count == 0) {
        print_line(out, "The run has no kernels.");
        return;
    }
    print_line(out, "%zu kernel%s in %zu stream%s ran within %s, and two or more at once for %s of it.",
               concurrency->launches, PLURAL(concurrency->launches), concurrency->streams,
               PLURAL(concurrency->streams), DURATION(concurrency->span_ns),
               PERCENTAGE(concurrency->parallel_ns, GREATER(concurrency->span_ns, 1)));
    print_verdict(out, concurrency);
    fputc('\n', out);
    print_kernels(out, analysis, concurrency);
    fputc('\n', out);
    const struct kernel_total *longest = concurrency->kernels.items;
    if (concurrency->busy_ns < concurrency->span_ns / 2)
        print_line(out, "The GPU was idle for most of the time, so faster kernels would gain little. The "
                        "longest one in Nsight Compute:");
    else
        print_line(
            out, "%s takes the most time, and is the one to open in Nsight Compute:",
            short_function_name(&analysis->arena, analysis->recording->names.items[longest->example->name]));
    print_line(out, "  %s", nsight_compute_command(analysis, longest));
}
