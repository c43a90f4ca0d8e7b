#include "analyzer/replay/job_order.h"

#include "analyzer/replay/job_schedule.h"
#include "analyzer/replay/rank_clocks.h"

#define NOBODY INT64_MIN

enum {
    CLOCK_ERROR_NS = 50000 // that may be left between two hosts
};

// For each meeting. The caller frees the array.
static int64_t *find_last_arrivals(const struct recording *recording, const struct meetings *meetings,
                                   const int64_t *offsets_ns)
{
    int64_t *arrivals_ns = allocate(meetings->count, sizeof *arrivals_ns);
    for (size_t i = 0; i < meetings->count; i++)
        arrivals_ns[i] = NOBODY;
    for (size_t i = 0; i < recording->ties.count; i++) {
        uint32_t meeting = meetings->of_ties[i];
        if (meeting != NO_MEETING && recording->ties.items[i].roles & TIE_ARRIVES)
            arrivals_ns[meeting] =
                GREATER(arrivals_ns[meeting], tied_period_of(recording, i).start_ns + offsets_ns[i]);
    }
    return arrivals_ns;
}

// A call that ended before the last arrival did not need it. One that only may wait is taken to do so where
// it was seen to.
static struct link make_link(const struct tie *tie, struct tied_period call, uint32_t meeting,
                             int64_t arrival_ns)
{
    struct link link = {.meeting = meeting, .arrives = meeting != NO_MEETING && tie->roles & TIE_ARRIVES};
    link.is_loose = arrival_ns == NOBODY && tie->roles & TIE_NEEDS;
    if (arrival_ns == NOBODY)
        return link;
    int64_t delay_ns = arrival_ns - call.start_ns;
    if (tie->roles & TIE_NEEDS)
        link.needs = delay_ns <= call.duration_ns + CLOCK_ERROR_NS;
    else if (tie->roles & TIE_MAY_NEED)
        link.needs = delay_ns > 0 && delay_ns <= call.duration_ns;
    link.waited_ns = LESSER(GREATER(delay_ns, 0), call.duration_ns);
    return link;
}

static void make_links(struct job_order *order, const struct recording *recording,
                       const struct meetings *meetings, const int64_t *offsets_ns)
{
    int64_t *arrivals_ns = find_last_arrivals(recording, meetings, offsets_ns);
    for (size_t i = 0; i < recording->ties.count; i++) {
        int64_t arrival_ns = arrivals_ns[meetings->of_ties[i]];
        order->links[i] =
            make_link(&recording->ties.items[i], tied_period_of(recording, i), meetings->of_ties[i],
                      arrival_ns == NOBODY ? NOBODY : arrival_ns - offsets_ns[i]);
    }
    free(arrivals_ns);
}

int64_t job_order_waited_ns(const struct job_order *order, const struct recording *recording, uint32_t *tie,
                            uint32_t event)
{
    int64_t waited_ns = 0;
    for (; order->links && *tie < recording->ties.count && recording->ties.items[*tie].event <= event;
         ++*tie) {
        if (recording->ties.items[*tie].event == event)
            waited_ns = GREATER(waited_ns, order->links[*tie].waited_ns);
    }
    return waited_ns;
}

// The time of a member's calls that no arrival accounts for.
static int64_t own_time_ns(const struct job_order *order, const struct recording *recording,
                           const struct job_member *member)
{
    int64_t total_ns = 0;
    for (uint32_t tie = member->first_tie; tie < member->end_tie;) {
        total_ns += tied_period_of(recording, tie).duration_ns;
        total_ns -= job_order_waited_ns(order, recording, &tie, recording->ties.items[tie].event);
    }
    return total_ns;
}

static void shorten_own_times(struct job_order *order, const struct recording *recording,
                              const struct job_member *member, double kept_share)
{
    for (uint32_t tie = member->first_tie; tie < member->end_tie;) {
        struct link *first = &order->links[tie];
        int64_t duration_ns = tied_period_of(recording, tie).duration_ns;
        int64_t own_ns =
            duration_ns - job_order_waited_ns(order, recording, &tie, recording->ties.items[tie].event);
        first->waited_ns = duration_ns - (int64_t)((double)own_ns * kept_share);
    }
}

// Where ranks are absent, the waiting for them looks like the calls' own cost. The member with the least of
// that keeps it. What the others have beyond it is taken to be waiting, which a saving in the busiest would
// shorten.
static void reckon_with_absent_ranks(struct job_order *order, const struct recording *recording,
                                     const struct meetings *meetings)
{
    size_t count = recording->processes.count;
    int64_t *own_ns = allocate(count, sizeof *own_ns);
    int64_t *least_ns = allocate(meetings->jobs.count, sizeof *least_ns);
    for (size_t i = 0; i < count; i++) {
        uint32_t job = meetings->members[i].job;
        own_ns[i] = own_time_ns(order, recording, &meetings->members[i]);
        least_ns[job] =
            i == meetings->jobs.items[job].first_process ? own_ns[i] : LESSER(least_ns[job], own_ns[i]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t job = meetings->members[i].job;
        if (meetings->jobs.items[job].member_count < meetings->jobs.items[job].size &&
            own_ns[i] > least_ns[job])
            shorten_own_times(order, recording, &meetings->members[i],
                              (double)least_ns[job] / (double)own_ns[i]);
    }
    free(least_ns);
    free(own_ns);
}

static void count_loose_calls(struct job_order *order, const struct recording *recording,
                              const struct job_member *member)
{
    int64_t total_ns = 0;
    uint32_t last_event = NO_EVENT;
    for (uint32_t tie = member->first_tie; tie < member->end_tie; tie++) {
        uint32_t event = recording->ties.items[tie].event;
        if (!order->links[tie].is_loose || event == last_event)
            continue;
        int64_t duration_ns = tied_period_of(recording, tie).duration_ns;
        if (order->loose_count++ == 0 ||
            duration_ns > tied_period_of(recording, order->longest_loose_tie).duration_ns)
            order->longest_loose_tie = tie;
        total_ns += duration_ns;
        last_event = event;
    }
    order->most_loose_ns = GREATER(order->most_loose_ns, total_ns);
}

static bool ties_processes_together(const struct meetings *meetings)
{
    array_each (job, &meetings->jobs) {
        if (job->member_count > 1)
            return true;
    }
    return false;
}

void job_order_find(struct job_order *order, const struct recording *recording,
                    const struct meetings *meetings, const struct placed_process *processes)
{
    *order = (struct job_order){.meeting_count = meetings->count};
    if (!ties_processes_together(meetings))
        return;
    order->links = allocate(recording->ties.count, sizeof *order->links);
    int64_t *offsets_ns = rank_clocks_align(recording, meetings);
    make_links(order, recording, meetings, offsets_ns);
    job_schedule(order, recording, meetings, processes, offsets_ns);
    free(offsets_ns);
    for (size_t i = 0; i < recording->ties.count; i++)
        order->links[i].waited_ns *= order->links[i].needs;
    reckon_with_absent_ranks(order, recording, meetings);
    for (size_t i = 0; i < recording->processes.count; i++) {
        const struct job *job = &meetings->jobs.items[meetings->members[i].job];
        if (job->size > 0 && job->member_count == job->size)
            count_loose_calls(order, recording, &meetings->members[i]);
    }
}

void job_order_free(struct job_order *order)
{
    free(order->links);
    array_free(&order->stretches);
}
