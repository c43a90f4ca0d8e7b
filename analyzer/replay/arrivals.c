#include "analyzer/replay/arrivals.h"

void arrivals_init(struct arrivals *arrivals, const struct recording *recording, const struct job_order *job)
{
    *arrivals = (struct arrivals){recording, job, allocate(job->meeting_count, sizeof *arrivals->last)};
}

void arrivals_free(struct arrivals *arrivals)
{
    free(arrivals->last);
}

static uint32_t expected_event(const struct arrivals *arrivals)
{
    return arrivals->recording->ties.items[arrivals->next_tie].event;
}

static bool is_of_expected(const struct arrivals *arrivals, uint32_t tie)
{
    return tie < arrivals->recording->ties.count &&
           arrivals->recording->ties.items[tie].event == expected_event(arrivals);
}

void arrivals_add(struct arrivals *arrivals, int64_t time_ns)
{
    for (uint32_t tie = arrivals->next_tie; is_of_expected(arrivals, tie); tie++) {
        const struct link *link = &arrivals->job->links[tie];
        if (link->arrives && time_ns >= arrivals->last[link->meeting].time_ns)
            arrivals->last[link->meeting] = (struct arrival){time_ns, expected_event(arrivals) + 1};
    }
}

struct arrival arrivals_awaited(const struct arrivals *arrivals)
{
    struct arrival awaited = {0};
    for (uint32_t tie = arrivals->next_tie; is_of_expected(arrivals, tie); tie++) {
        const struct link *link = &arrivals->job->links[tie];
        if (link->needs && arrivals->last[link->meeting].time_ns > awaited.time_ns)
            awaited = arrivals->last[link->meeting];
    }
    return awaited;
}

int64_t arrivals_recorded_wait_ns(const struct arrivals *arrivals)
{
    return job_order_waited_ns(arrivals->job, arrivals->recording, &(uint32_t){arrivals->next_tie},
                               expected_event(arrivals));
}

void arrivals_pass(struct arrivals *arrivals)
{
    uint32_t end = arrivals->next_tie;
    while (is_of_expected(arrivals, end))
        end++;
    arrivals->next_tie = end;
}
