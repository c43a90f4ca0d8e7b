#include "analyzer/questions/concurrency.h"

#include "analyzer/model/places.h"
#include "analyzer/questions/readiness.h"
#include "support/map.h"
#include "support/progress.h"
#include "support/text.h"
#include "support/words.h"

enum {
    LEAST_WAIT_NS = 10000, // a kernel may take this long to start on a GPU that has room
    MOST_RUNNING = 256,    // no GPU runs more kernels at once
};

#define FULL_SHARE 0.9

struct running_kernel {
    const struct work *work;
    struct footprint footprint;
};

struct sweep {
    struct concurrency *concurrency;
    const struct analysis *analysis;
    const struct readiness *readiness;
    struct map rows; // of the kernels, counted from 1

    int64_t now_ns;
    ARRAY(struct running_kernel) running; // with those that have just ended
    int64_t full_ns[RESOURCE_COUNT];
};

static struct kernel_total *total_for(struct sweep *sweep, const struct work *work)
{
    struct concurrency *concurrency = sweep->concurrency;
    uint64_t key = hash_pair((uint64_t)work->name << 32 | work->device,
                             (uint64_t)work->block_threads << 32 | work->shared_bytes);
    if (concurrency->kernels.count == 0 || map_get(&sweep->rows, key) == 0) {
        array_push(&concurrency->kernels, (struct kernel_total){.example = work});
        map_put(&sweep->rows, key, (uint32_t)concurrency->kernels.count);
    }
    return &concurrency->kernels.items[map_get(&sweep->rows, key) - 1];
}

static void move_toward(double *average, double value, double weight)
{
    *average += (value - *average) * weight;
}

static void add_launch(struct kernel_total *total, const struct running_kernel *kernel)
{
    total->launches++;
    total->time_ns += (int64_t)kernel->work->duration_ns;
    if (total->launches == 1)
        total->footprint = kernel->footprint;
    double weight =
        total->launches == 1 ? 1 : (double)kernel->work->duration_ns / (double)GREATER(total->time_ns, 1);
    move_toward(&total->blocks, (double)kernel->work->size, weight);
    move_toward(&total->footprint.waves, kernel->footprint.waves, weight);
    move_toward(&total->footprint.share, kernel->footprint.share, weight);
    move_toward(&total->footprint.occupancy, kernel->footprint.occupancy, weight);
}

// RESOURCE_COUNT if one more block would have fitted at that time. Of two that ran out, the first in the list
// is the one that the launch chose.
static enum resource missing_resource(const struct sweep *sweep, const struct footprint *waiting,
                                      int64_t time_ns)
{
    const double rounding = 1e-6;
    for (int resource = 0; resource < RESOURCE_COUNT; resource++) {
        double taken = waiting->block_shares[resource];
        array_each (other, &sweep->running) {
            if ((int64_t)other->work->start_ns <= time_ns && time_ns < work_finish_ns(other->work))
                taken += other->footprint.resident_blocks * other->footprint.block_shares[resource];
        }
        if (taken > 1 + rounding)
            return resource;
    }
    return RESOURCE_COUNT;
}

// The order within a graph is not recorded, so its kernels are never known to be ready.
static void explain_wait(struct sweep *sweep, struct kernel_total *total, const struct running_kernel *kernel)
{
    const struct event *event = analysis_event(sweep->analysis, kernel->work->event);
    int64_t start_ns = (int64_t)kernel->work->start_ns;
    int64_t waited_ns =
        start_ns - GREATER((int64_t)event_end_ns(event), work_ready_ns(sweep->readiness, kernel->work));
    if (event->operation != OP_LAUNCH || waited_ns < LEAST_WAIT_NS)
        return;
    enum resource resource = missing_resource(sweep, &kernel->footprint, start_ns - LEAST_WAIT_NS);
    if (resource == RESOURCE_COUNT)
        return;
    // Kernels wait side by side, so no limit on the run's times bounds this sum.
    waited_ns =
        LESSER(waited_ns, INT64_MAX / 2 / RESOURCE_COUNT - sweep->concurrency->kept_waiting_ns[resource]);
    total->kept_waiting_ns[resource] += waited_ns;
    sweep->concurrency->kept_waiting_ns[resource] += waited_ns;
}

// Accounts for the time up to the next change, or to `until_ns`. The next kernel to start is launched at
// `issue_ns`.
static void step(struct sweep *sweep, int64_t until_ns, int64_t issue_ns)
{
    struct concurrency *concurrency = sweep->concurrency;
    const struct footprint *largest = NULL;
    size_t count = 0;
    double share = 0;
    bool is_queued = issue_ns <= sweep->now_ns;
    int64_t end_ns = is_queued ? until_ns : LESSER(until_ns, issue_ns);
    array_each (kernel, &sweep->running) {
        if (work_finish_ns(kernel->work) <= sweep->now_ns)
            continue;
        end_ns = LESSER(end_ns, work_finish_ns(kernel->work));
        largest = !largest || kernel->footprint.share > largest->share ? &kernel->footprint : largest;
        share += kernel->footprint.share;
        count++;
    }
    int64_t time_ns = end_ns - sweep->now_ns;
    enum gpu_state state = is_queued ? GPU_STREAM_ORDER : GPU_HOST;
    if (largest && share >= FULL_SHARE) {
        state = GPU_FULL;
        sweep->full_ns[largest->limit] += time_ns;
    }
    concurrency->state_ns[state] += time_ns;
    concurrency->span_ns += time_ns;
    concurrency->busy_ns += count > 0 ? time_ns : 0;
    concurrency->parallel_ns += count > 1 ? time_ns : 0;
    if (state == GPU_STREAM_ORDER && count > 0)
        concurrency->stream_gain_ns += (int64_t)((double)time_ns * (1 - share));
    sweep->now_ns = end_ns;
}

static void forget_ended(struct sweep *sweep)
{
    size_t kept = 0;
    array_each (kernel, &sweep->running) {
        if (work_finish_ns(kernel->work) > sweep->now_ns - LEAST_WAIT_NS && kept < MOST_RUNNING)
            sweep->running.items[kept++] = *kernel;
    }
    sweep->running.count = kept;
}

static int64_t issue_ns_of(const struct sweep *sweep, const struct work *work)
{
    return (int64_t)event_end_ns(analysis_event(sweep->analysis, work->event));
}

// For each work, the position of the one that was launched first, of it and all that start later.
static uint32_t *find_first_issued(const struct sweep *sweep, const work_list *works)
{
    uint32_t *positions = allocate(works->count, sizeof *positions);
    int64_t first_ns = INT64_MAX;
    for (uint32_t i = (uint32_t)works->count; i-- > 0;) {
        int64_t issue_ns = issue_ns_of(sweep, works->items[i]);
        positions[i] = issue_ns < first_ns ? i : positions[i + 1];
        first_ns = LESSER(first_ns, issue_ns);
    }
    return positions;
}

static void sweep_device(struct sweep *sweep, const work_list *works)
{
    uint32_t *first_issued = find_first_issued(sweep, works);
    int64_t last_end_ns = 0;
    sweep->running.count = 0;
    sweep->now_ns = (int64_t)works->items[0]->start_ns;
    for (size_t i = 0; i < works->count; i++) {
        progress_step("looking at the room on the GPU", i, works->count);
        struct running_kernel kernel = {works->items[i],
                                        footprint_of(sweep->analysis->recording, works->items[i])};
        while (sweep->now_ns < (int64_t)kernel.work->start_ns)
            step(sweep, (int64_t)kernel.work->start_ns, issue_ns_of(sweep, works->items[first_issued[i]]));
        last_end_ns = GREATER(last_end_ns, work_finish_ns(kernel.work));
        forget_ended(sweep);
        struct kernel_total *total = total_for(sweep, kernel.work);
        add_launch(total, &kernel);
        explain_wait(sweep, total, &kernel);
        array_push(&sweep->running, kernel);
    }
    while (sweep->now_ns < last_end_ns)
        step(sweep, last_end_ns, INT64_MAX);
    free(first_issued);
}

static size_t count_streams(const struct recording *recording, const work_list *works)
{
    bool *is_used = allocate(recording->streams.count, sizeof *is_used);
    size_t count = 0;
    array_each (work, works) {
        uint32_t stream = recording->events.items[(*work)->event].stream;
        count += !is_used[stream];
        is_used[stream] = true;
    }
    free(is_used);
    return count;
}

static int position_of_longest(const int64_t *times_ns, int count)
{
    int longest = 0;
    for (int i = 1; i < count; i++)
        longest = times_ns[i] > times_ns[longest] ? i : longest;
    return longest;
}

static int compare_kernels(const void *left, const void *right)
{
    return COMPARE(((const struct kernel_total *)right)->time_ns,
                   ((const struct kernel_total *)left)->time_ns);
}

void concurrency_find(struct concurrency *concurrency, const struct analysis *analysis)
{
    progress_begin();
    work_list works = works_by_start(analysis->recording, 1 << WORK_KERNEL);
    struct readiness readiness;
    readiness_find(&readiness, analysis->recording);
    struct sweep sweep = {concurrency, analysis, &readiness};
    *concurrency =
        (struct concurrency){.launches = works.count, .streams = count_streams(analysis->recording, &works)};
    for (size_t first = 0; first < works.count;) {
        work_list of_device = works_of_device(&works, first);
        sweep_device(&sweep, &of_device);
        first += of_device.count;
    }
    array_sort(&concurrency->kernels, compare_kernels);
    concurrency->limit = position_of_longest(concurrency->state_ns, GPU_STATE_COUNT);
    concurrency->scarcest = position_of_longest(concurrency->kept_waiting_ns, RESOURCE_COUNT);
    if (concurrency->kept_waiting_ns[concurrency->scarcest] == 0)
        concurrency->scarcest = position_of_longest(sweep.full_ns, RESOURCE_COUNT);
    array_free(&sweep.running);
    map_free(&sweep.rows);
    readiness_free(&readiness);
    array_free(&works);
    progress_end();
}

void concurrency_free(struct concurrency *concurrency)
{
    array_free(&concurrency->kernels);
}

// Only the symbol tells the instances of a template apart.
const char *nsight_compute_command(struct analysis *analysis, const struct kernel_total *total)
{
    const struct recording *recording = analysis->recording;
    struct arena *arena = &analysis->arena;
    const char *symbol = recording->names.items[total->example->name];
    array_each (kernel, &recording->kernels)
        symbol = kernel->name == total->example->name ? recording->names.items[kernel->symbol] : symbol;
    return arena_format(arena,
                        "ncu --set full --kernel-name-base mangled --kernel-name %s --launch-count 1 %s",
                        quote_word(arena, symbol), quote_line(arena, recording->runs.items[0].command));
}
