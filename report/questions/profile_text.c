#include <inttypes.h>

#include "analyzer/model/places.h"
#include "report/common/terminal.h"
#include "report/questions/profile_report.h"
#include "support/units.h"

static void print_row(FILE *out, const char *first, const char *second, const char *count, const char *name)
{
    print_line(out, "%*s %*s %*s  %s", CELL(10, first), CELL(10, second), CELL(10, count), name);
}

static void print_calls(FILE *out, struct arena *arena, const struct recording *recording,
                        const char *heading, const call_totals *totals)
{
    print_line(out, "%s", heading);
    print_row(out, "total", "waiting", "calls", "function");
    array_each (total, totals)
        print_row(out, DURATION(total->total_ns), DURATION(total->waiting_ns),
                  arena_format(arena, "%" PRIu64, total->calls),
                  name_at_site(arena, recording, total->name, total->site));
    fputc('\n', out);
}

static void print_works(FILE *out, struct arena *arena, const struct profile *profile)
{
    print_line(out, "On the GPU:");
    print_row(out, "total", "size", "count", "kernel or copy");
    array_each (total, &profile->works) {
        const char *name = total->is_kernel ? short_function_name(arena, total->name) : total->name;
        name = name_at_site(arena, profile->recording, name, total->site);
        if (total->estimated_count > 0)
            name = arena_format(arena, "%s (estimated: %" PRIu64 " were timed)", name,
                                total->count - total->estimated_count);
        print_row(out, DURATION(total->total_ns), total->is_kernel ? "" : SIZE(total->bytes),
                  arena_format(arena, "%" PRIu64, total->count), name);
    }
}

void report_profile_text(FILE *out, const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    struct arena arena = {0};
    size_t calling_threads = 0;
    for (size_t i = 0; i < recording->threads.count; i++)
        calling_threads += profile->of_thread[i].count > 0;
    print_calls(out, &arena, recording, "All calls:", &profile->overall);
    for (size_t i = 0; calling_threads > 1 && i < recording->threads.count; i++) {
        const struct thread *thread = &recording->threads.items[i];
        const char *heading = arena_format(&arena, "Thread %u of process %u:", thread->tid,
                                           recording->processes.items[thread->process].pid);
        if (profile->of_thread[i].count > 0)
            print_calls(out, &arena, recording, heading, &profile->of_thread[i]);
    }
    print_works(out, &arena, profile);
    arena_free(&arena);
}
