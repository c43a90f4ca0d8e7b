#include "analyzer/questions/profile.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/map.h"

// For each stack, or all NULL if the profile is not by line. The caller frees them.
static const struct frame **find_sites(const struct recording *recording,
                                       const struct profile_options *options)
{
    const struct frame **sites = allocate(recording->stacks.count, sizeof *sites);
    for (uint32_t stack = 0; options->by_line && stack < recording->stacks.count; stack++)
        sites[stack] = stack_site(recording, stack);
    return sites;
}

static uint64_t site_key(const struct frame *site)
{
    return site ? frame_place_key(site) : 0;
}

// `rows` gives the positions in `totals`, counted from 1.
static void add_call(call_totals *totals, struct map *rows, uint64_t key, const struct call_total *call)
{
    uint32_t row = map_get(rows, key);
    if (row == 0 || row > totals->count) {
        array_push(totals, *call);
        map_put(rows, key, (uint32_t)totals->count);
        return;
    }
    totals->items[row - 1].calls++;
    totals->items[row - 1].total_ns += call->total_ns;
    totals->items[row - 1].waiting_ns += call->waiting_ns;
}

static void add_calls(struct profile *profile, const struct analysis *analysis,
                      const struct profile_options *options, const struct frame *const *sites)
{
    const struct recording *recording = analysis->recording;
    struct map rows = {0};
    for (uint32_t index = 0; index < recording->events.count; index++) {
        const struct event *event = analysis_event(analysis, index);
        if (!event_is_call(event))
            continue;
        bool is_start_up =
            event->operation == OP_CONTEXT_CREATE; // it happens inside whichever call comes first
        uint32_t name = (options->uses_driver_names || is_start_up) && event->driver_name != 0
                            ? event->driver_name
                            : event->name;
        struct call_total call = {recording->names.items[name], sites[event->stack], 1,
                                  (int64_t)event->duration_ns, analysis_timing(analysis, index).blocked_ns};
        uint64_t key = hash_pair(name, site_key(call.site));
        add_call(&profile->overall, &rows, key, &call);
        add_call(&profile->of_thread[event->thread], &rows, hash_pair(key, event->thread), &call);
    }
    map_free(&rows);
}

static void add_works(struct profile *profile, const struct frame *const *sites)
{
    static const char *const kinds[WORK_KIND_COUNT] = {[WORK_UPLOAD] = "upload",
                                                       [WORK_DOWNLOAD] = "download",
                                                       [WORK_DEVICE_COPY] = "device copy",
                                                       [WORK_MEMSET] = "memset"};
    const struct recording *recording = profile->recording;
    struct map rows = {0};
    array_each (work, &recording->works) {
        bool is_kernel = work->kind == WORK_KERNEL;
        const struct frame *site = sites[recording->events.items[work->event].stack];
        uint64_t key = hash_pair(hash_pair(work->kind, is_kernel ? work->name : 0), site_key(site));
        uint32_t row = map_get(&rows, key);
        if (row == 0 || row > profile->works.count) {
            array_push(&profile->works,
                       (struct work_total){is_kernel ? recording->names.items[work->name] : kinds[work->kind],
                                           site, is_kernel});
            row = (uint32_t)profile->works.count;
            map_put(&rows, key, row);
        }
        struct work_total *total = &profile->works.items[row - 1];
        total->count++;
        total->estimated_count += event_work_is_estimated(&recording->events.items[work->event]);
        total->bytes += is_kernel ? 0 : work->size;
        total->total_ns += (int64_t)work->duration_ns;
    }
    map_free(&rows);
}

static int compare_calls(const void *left_pointer, const void *right_pointer)
{
    const struct call_total *left = left_pointer;
    const struct call_total *right = right_pointer;
    return left->total_ns != right->total_ns ? COMPARE(right->total_ns, left->total_ns)
                                             : strcmp(left->name, right->name);
}

static int compare_works(const void *left_pointer, const void *right_pointer)
{
    const struct work_total *left = left_pointer;
    const struct work_total *right = right_pointer;
    return left->total_ns != right->total_ns ? COMPARE(right->total_ns, left->total_ns)
                                             : strcmp(left->name, right->name);
}

void profile_make(struct profile *profile, const struct analysis *analysis,
                  const struct profile_options *options)
{
    const struct recording *recording = analysis->recording;
    *profile = (struct profile){.recording = recording,
                                .of_thread = allocate(recording->threads.count, sizeof *profile->of_thread)};
    const struct frame **sites = find_sites(recording, options);
    add_calls(profile, analysis, options, sites);
    add_works(profile, sites);
    free((void *)sites);
    array_sort(&profile->overall, compare_calls);
    array_sort(&profile->works, compare_works);
    for (size_t thread = 0; thread < recording->threads.count; thread++)
        array_sort(&profile->of_thread[thread], compare_calls);
}

void profile_free(struct profile *profile)
{
    for (size_t thread = 0; thread < profile->recording->threads.count; thread++)
        array_free(&profile->of_thread[thread]);
    free(profile->of_thread);
    array_free(&profile->overall);
    array_free(&profile->works);
}

const char *name_at_site(struct arena *arena, const struct recording *recording, const char *name,
                         const struct frame *site)
{
    return site ? arena_format(arena, "%s at %s", name, frame_place(arena, recording, site)) : name;
}
