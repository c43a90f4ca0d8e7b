#include "analyzer/questions/overlap.h"

#include "analyzer/model/calls.h"
#include "analyzer/questions/independence.h"
#include "analyzer/questions/undisturbed.h"
#include "support/map.h"
#include "support/progress.h"

enum {
    NEARBY_WORKS = 64, // a copy and a kernel further apart than this are not for each other
    MOST_PARTNERS_TRIED = 8,
    LEAST_ALONE_NS = 3000,
    LEAST_CAUSE_PERCENT = 3, // of the copies' time
};

// Goes through the stretches in which any of the kernels, or of the copies, ran.
struct busy_stretch {
    const work_list *works;
    bool of_kernels;
    size_t next_work;
    uint64_t start_ns; // both are UINT64_MAX after the last
    uint64_t end_ns;
};

struct pairing {
    struct overlap *overlap;
    struct obstacle_course course;
    struct independence independence;
    struct busy_stretch busy[2];        // of the copies, and of the kernels
    uint64_t claimed_ns[2];             // likewise: up to where their time has been counted
    int64_t alone_ns[2 * NEARBY_WORKS]; // for the last few works, less what has found a partner
    struct map rows;                    // of the causes, counted from 1
};

static bool is_kernel(const struct work *work)
{
    return work->kind == WORK_KERNEL;
}

static void move_to_next_stretch(struct busy_stretch *busy)
{
    busy->start_ns = UINT64_MAX;
    busy->end_ns = UINT64_MAX;
    for (; busy->next_work < busy->works->count; busy->next_work++) {
        const struct work *work = busy->works->items[busy->next_work];
        if (work->start_ns > busy->end_ns)
            return;
        if (is_kernel(work) != busy->of_kernels)
            continue;
        bool is_first = busy->start_ns == UINT64_MAX;
        busy->start_ns = is_first ? work->start_ns : busy->start_ns;
        busy->end_ns = GREATER(is_first ? 0 : busy->end_ns, (uint64_t)work_finish_ns(work));
    }
}

// The times that are asked about must come in order, and not overlap.
static int64_t time_within(struct busy_stretch *busy, uint64_t start_ns, uint64_t end_ns)
{
    int64_t time_ns = 0;
    for (; busy->start_ns < end_ns; move_to_next_stretch(busy)) {
        if (busy->end_ns > start_ns)
            time_ns += (int64_t)(LESSER(busy->end_ns, end_ns) - GREATER(busy->start_ns, start_ns));
        if (busy->end_ns > end_ns)
            break;
    }
    return time_ns;
}

// Where two of one class run together, the time is the earlier one's.
static int64_t measure_alone(struct pairing *pairing, const struct work *work)
{
    uint64_t start_ns = GREATER(work->start_ns, pairing->claimed_ns[is_kernel(work)]);
    uint64_t end_ns = (uint64_t)work_finish_ns(work);
    if (end_ns <= start_ns)
        return 0;
    pairing->claimed_ns[is_kernel(work)] = end_ns;
    int64_t together_ns = time_within(&pairing->busy[!is_kernel(work)], start_ns, end_ns);
    *(is_kernel(work) ? &pairing->overlap->kernels_ns : &pairing->overlap->copies_ns) +=
        (int64_t)(end_ns - start_ns);
    pairing->overlap->together_ns += is_kernel(work) ? together_ns : 0;
    return (int64_t)(end_ns - start_ns) - together_ns;
}

static int64_t *alone_ns_of(struct pairing *pairing, size_t position)
{
    return &pairing->alone_ns[position % COUNT_OF(pairing->alone_ns)];
}

static void add_cause(struct pairing *pairing, struct obstacle obstacle, int64_t time_ns)
{
    const struct analysis *analysis = pairing->course.analysis;
    struct overlap *overlap = pairing->overlap;
    uint64_t key = hash_pair(obstacle.kind,
                             analysis_site_key(analysis, analysis_event(analysis, obstacle.event)->stack));
    if (overlap->causes.count == 0 || map_get(&pairing->rows, key) == 0) {
        array_push(&overlap->causes, (struct missed_overlap){obstacle.kind, obstacle.event});
        map_put(&pairing->rows, key, (uint32_t)overlap->causes.count);
    }
    overlap->causes.items[map_get(&pairing->rows, key) - 1].time_ns += time_ns;
}

static void try_partner(struct pairing *pairing, size_t earlier, size_t later)
{
    const struct work **works = pairing->course.works.items;
    int64_t *earlier_ns = alone_ns_of(pairing, earlier);
    int64_t *later_ns = alone_ns_of(pairing, later);
    if (!are_independent(&pairing->independence, works[earlier]->event, works[later]->event))
        return;
    struct obstacle obstacle = obstacle_between(&pairing->course, earlier, later);
    if (obstacle.kind == OBSTACLE_NONE)
        return;
    int64_t time_ns = LESSER(LESSER(*earlier_ns, *later_ns), obstacle.most_ns);
    *earlier_ns -= time_ns;
    *later_ns -= time_ns;
    add_cause(pairing, obstacle, time_ns);
}

static void find_partners(struct pairing *pairing, size_t later)
{
    const struct work **works = pairing->course.works.items;
    size_t tries = 0;
    for (size_t earlier = later; earlier-- > later - LESSER(later, NEARBY_WORKS);) {
        if (tries == MOST_PARTNERS_TRIED || *alone_ns_of(pairing, later) < LEAST_ALONE_NS)
            return;
        if (*alone_ns_of(pairing, earlier) < LEAST_ALONE_NS ||
            is_kernel(works[earlier]) == is_kernel(works[later]))
            continue;
        try_partner(pairing, earlier, later);
        tries++;
    }
}

static void pair_on_device(struct pairing *pairing)
{
    const work_list *works = &pairing->course.works;
    for (int of_kernels = 0; of_kernels <= 1; of_kernels++) {
        pairing->busy[of_kernels] = (struct busy_stretch){works, of_kernels};
        move_to_next_stretch(&pairing->busy[of_kernels]);
        pairing->claimed_ns[of_kernels] = 0;
    }
    for (size_t i = 0; i < works->count; i++) {
        progress_step("pairing copies with kernels", i, works->count);
        *alone_ns_of(pairing, i) = measure_alone(pairing, works->items[i]);
        find_partners(pairing, i);
    }
}

static int compare_causes(const void *left, const void *right)
{
    return COMPARE(((const struct missed_overlap *)right)->time_ns,
                   ((const struct missed_overlap *)left)->time_ns);
}

static void keep_what_matters(struct overlap *overlap, const struct analysis *analysis)
{
    int64_t least_ns = overlap->copies_ns / 100 * LEAST_CAUSE_PERCENT;
    array_sort(&overlap->causes, compare_causes);
    array_each (cause, &overlap->causes)
        overlap->missed_ns += cause->time_ns;
    while (overlap->causes.count > 0 && array_last(&overlap->causes)->time_ns < least_ns)
        overlap->causes.count--;
    array_each (path, &analysis->paths.list) {
        struct narrow_rows rows = narrow_rows_find(analysis, path, NULL);
        if (rows.copies > 0 && rows.recorded_ns - rows.contiguous_ns >= least_ns)
            array_push(&overlap->narrow_rows, rows);
    }
}

static void pair_works(struct overlap *overlap, const struct analysis *analysis)
{
    work_list works =
        works_by_start(analysis->recording, 1 << WORK_KERNEL | 1 << WORK_UPLOAD | 1 << WORK_DOWNLOAD);
    struct readiness readiness;
    readiness_find(&readiness, analysis->recording);
    struct pairing pairing = {overlap, {analysis, &readiness}};
    independence_init(&pairing.independence, analysis->recording);
    for (size_t first = 0; first < works.count; first += pairing.course.works.count) {
        pairing.course.works = works_of_device(&works, first);
        pair_on_device(&pairing);
    }
    independence_free(&pairing.independence);
    map_free(&pairing.rows);
    readiness_free(&readiness);
    array_free(&works);
}

void overlap_find(struct overlap *overlap, const struct analysis *analysis)
{
    struct undisturbed undisturbed;
    *overlap = (struct overlap){.lacks_evidence = !recording_has_evidence(analysis->recording)};
    progress_begin();
    pair_works(overlap, undisturbed_make(&undisturbed, analysis));
    undisturbed_free(&undisturbed);
    keep_what_matters(overlap, analysis);
    progress_end();
}

void overlap_free(struct overlap *overlap)
{
    array_free(&overlap->causes);
    array_free(&overlap->narrow_rows);
}
