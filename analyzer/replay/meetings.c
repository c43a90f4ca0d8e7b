#include "analyzer/replay/meetings.h"

#include "analyzer/model/calls.h"
#include "support/map.h"

struct tied_period tied_period_of(const struct recording *recording, size_t tie)
{
    const struct event *event = &recording->events.items[recording->ties.items[tie].event];
    const struct work *kernel =
        event->operation == OP_LAUNCH ? &recording->works.items[event->first_work] : NULL;
    int64_t start_ns = (int64_t)(kernel ? kernel->start_ns : event->start_ns);
    int64_t duration_ns = (int64_t)(kernel ? kernel->duration_ns : event->duration_ns);
    return (struct tied_period){start_ns, start_ns + duration_ns, duration_ns};
}

static void find_ties(struct meetings *meetings, const struct recording *recording)
{
    for (uint32_t i = 0; i < recording->ties.count; i++) {
        struct job_member *member =
            &meetings->members[event_process(recording, recording->ties.items[i].event)];
        if (member->end_tie == 0)
            member->first_tie = i;
        member->end_tie = i + 1;
    }
}

static void find_leading_threads(struct meetings *meetings, const struct recording *recording)
{
    uint32_t *call_counts = allocate(recording->threads.count, sizeof *call_counts);
    array_each (event, &recording->events)
        call_counts[event->thread] += event_is_call(event);
    for (size_t i = 0; i < recording->processes.count; i++) {
        struct job_member *member = &meetings->members[i];
        int64_t most_calls = -1;
        for (uint32_t tie = member->first_tie; tie < member->end_tie; tie++) {
            const struct event *event = &recording->events.items[recording->ties.items[tie].event];
            if (operation_is_mpi(event->operation) && call_counts[event->thread] > most_calls) {
                most_calls = call_counts[event->thread];
                member->leading_thread = event->thread;
            }
        }
    }
    free(call_counts);
}

static void find_jobs(struct meetings *meetings, const struct recording *recording)
{
    struct map turns = {0};
    struct map numbers = {0};
    array_push(&meetings->jobs, (struct job){0});
    array_each (rank, &recording->ranks) {
        struct job_member *member = &meetings->members[rank->process];
        if (member->end_tie == 0 || member->job != 0)
            continue;
        uint32_t turn = map_get(&turns, hash_pair(rank->job_size, rank->number)) + 1;
        map_put(&turns, hash_pair(rank->job_size, rank->number), turn);
        member->job = map_get(&numbers, hash_pair(rank->job_size, turn));
        member->rank = rank->number;
        member->clock = rank->clock;
        if (member->job == 0) {
            member->job = (uint32_t)meetings->jobs.count;
            map_put(&numbers, hash_pair(rank->job_size, turn), member->job);
            array_push(&meetings->jobs, (struct job){rank->job_size, 0, rank->process});
        }
        meetings->jobs.items[member->job].member_count++;
    }
    map_free(&turns);
    map_free(&numbers);
}

// A process that is no rank is a job of its own, whose calls wait for nobody.
static void number_ties(struct meetings *meetings, const struct recording *recording)
{
    struct map numbers = {0};
    meetings->count = 1;
    for (size_t i = 0; i < recording->ties.count; i++) {
        const struct tie *tie = &recording->ties.items[i];
        uint32_t job = meetings->members[event_process(recording, tie->event)].job;
        if (tie->key == 0 || job == 0)
            continue;
        meetings->of_ties[i] = map_get(&numbers, hash_pair(job, tie->key));
        if (meetings->of_ties[i] == NO_MEETING) {
            meetings->of_ties[i] = (uint32_t)meetings->count++;
            map_put(&numbers, hash_pair(job, tie->key), meetings->of_ties[i]);
        }
    }
    map_free(&numbers);
}

void meetings_find(struct meetings *meetings, const struct recording *recording)
{
    *meetings = (struct meetings){
        .members = allocate(recording->processes.count, sizeof *meetings->members),
        .of_ties = allocate(recording->ties.count, sizeof *meetings->of_ties),
    };
    find_ties(meetings, recording);
    if (recording->ties.count > 0)
        find_leading_threads(meetings, recording);
    find_jobs(meetings, recording);
    number_ties(meetings, recording);
}

void meetings_free(struct meetings *meetings)
{
    free(meetings->members);
    free(meetings->of_ties);
    array_free(&meetings->jobs);
}
