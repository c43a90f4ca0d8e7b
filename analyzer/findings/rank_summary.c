#include "analyzer/findings/rank_summary.h"

#include "analyzer/findings/analyze.h"
#include "analyzer/findings/kinds.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/helper_threads.h"
#include "support/path.h"

struct summarizer {
    struct rank_summary *summary;
    const struct analysis *analysis;
    uint64_t *path_keys;
    struct map known_facts;
};

uint64_t rank_summary_path_key(const struct recording *recording, const struct call_path *path)
{
    uint64_t key = hash_pair(hash_string(recording->names.items[path->name]), path->operation);
    for (size_t depth = 0; depth < stack_depth(recording, path->stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, path->stack, depth);
        if (frame->line != 0)
            key =
                hash_pair(hash_pair(key, hash_string(recording->files.items[frame->file].path)), frame->line);
        else
            key =
                hash_pair(hash_pair(key, hash_string(recording->names.items[frame->module])), frame->offset);
    }
    return key % SUMMARY_KEY_LIMIT;
}

static void add_fact(struct summarizer *summarizer, const char *topic, uint64_t first, uint64_t second)
{
    uint64_t fact = hash_pair(hash_string(topic), hash_pair(first, second)) % SUMMARY_KEY_LIMIT;
    if (!map_get(&summarizer->known_facts, fact))
        array_push(&summarizer->summary->facts, fact);
    map_put(&summarizer->known_facts, fact, 1);
}

static uint64_t path_key_of(const struct summarizer *summarizer, uint32_t event)
{
    const struct analysis *analysis = summarizer->analysis;
    return event < analysis->recording->events.count
               ? summarizer->path_keys[analysis_path_number(analysis, event)]
               : 0;
}

static void add_verdicts(struct summarizer *summarizer, uint32_t event, uint64_t key)
{
    const struct wait_verdict *wait = analysis_wait(summarizer->analysis, event);
    const struct copy_verdict *copy = analysis_copy(summarizer->analysis, event);
    if (wait->state != VERDICT_NONE)
        add_fact(summarizer, "wait", key, hash_pair(wait->reason, path_key_of(summarizer, wait->witness)));
    if (copy->state != VERDICT_NONE)
        add_fact(summarizer, "copy", key, copy->reason);
}

static void add_path(struct summarizer *summarizer, size_t number, kind_set kinds)
{
    const struct call_path *path = &summarizer->analysis->paths.list.items[number];
    struct path_time time = {summarizer->path_keys[number]};
    for (size_t i = 0; i < path->count; i++) {
        time.time_ns += (int64_t)analysis_event(summarizer->analysis, path->events[i])->duration_ns;
        add_verdicts(summarizer, path->events[i], time.key);
    }
    if (!event_is_call(analysis_event(summarizer->analysis, path->events[0])))
        return;
    add_fact(summarizer, "waste", time.key, kinds);
    array_push(&summarizer->summary->paths, time);
}

static int compare_paths(const void *left, const void *right)
{
    return COMPARE(((const struct path_time *)left)->key, ((const struct path_time *)right)->key);
}

static void add_paths(struct summarizer *summarizer)
{
    const struct analysis *analysis = summarizer->analysis;
    size_t count = analysis->paths.list.count;
    kind_set with_evidence = kinds_matching(KINDS_THAT_NEED_EVIDENCE);
    kind_set *kinds = allocate(count, sizeof *kinds);
    summarizer->path_keys = allocate(count, sizeof *summarizer->path_keys);
    array_each (finding, &analysis->findings)
        kinds[finding->path - analysis->paths.list.items] |= kind_of(finding->detector);
    for (size_t i = 0; i < count; i++)
        summarizer->path_keys[i] = rank_summary_path_key(analysis->recording, &analysis->paths.list.items[i]);
    for (size_t i = 0; i < count; i++)
        add_path(summarizer, i, kinds[i] & with_evidence);
    array_sort(&summarizer->summary->paths, compare_paths);
    free(summarizer->path_keys);
    free(kinds);
}

static void add_circumstances(struct summarizer *summarizer, const struct recording *recording)
{
    add_fact(summarizer, "end", recording->runs.items[0].exit_status, summarizer->summary->job_size);
    array_each (process, &recording->processes)
        add_fact(summarizer, "process", hash_string(path_name(process->executable)), process->flags);
    array_each (file, &recording->files)
        add_fact(summarizer, "source", hash_string(file->path), hash_string(file->hash));
    array_each (device, &recording->devices)
        add_fact(summarizer, "device", hash_string(device->name), 0);
    array_each (message, &recording->messages)
        add_fact(summarizer, "message", hash_string(*message), 0);
}

// A rank may have several processes, as when it starts a helper.
static void add_rank(struct rank_summary *summary, const struct analysis *analysis)
{
    const struct recording *recording = analysis->recording;
    array_each (rank, &recording->ranks) {
        if (rank->number != recording->ranks.items[0].number)
            return;
    }
    array_each (rank, &recording->ranks) {
        summary->rank = rank->number;
        summary->job_size = rank->job_size;
        summary->flags |= recording->processes.items[rank->process].flags;
        summary->busy_ns += analysis_busy_ns(analysis, rank->process);
    }
}

void rank_summary_make(struct rank_summary *summary, struct recording *recording)
{
    struct analysis analysis;
    struct summarizer summarizer = {summary, &analysis};
    *summary = (struct rank_summary){0};
    helper_threads_borrow_frames(recording);
    analysis_judge(&analysis, recording);
    analysis_detect(&analysis);
    add_rank(summary, &analysis);
    add_circumstances(&summarizer, recording);
    add_paths(&summarizer);
    map_free(&summarizer.known_facts);
    analysis_free(&analysis);
}

void rank_summary_free(struct rank_summary *summary)
{
    array_free(&summary->facts);
    array_free(&summary->paths);
}

const struct path_time *rank_summary_path(const struct rank_summary *summary, uint64_t key)
{
    if (summary->paths.count == 0)
        return NULL;
    return bsearch(&(struct path_time){key}, summary->paths.items, summary->paths.count,
                   sizeof *summary->paths.items, compare_paths);
}

static int compare_loads(const void *left_pointer, const void *right_pointer)
{
    const struct rank_summary *left = *(const struct rank_summary *const *)left_pointer;
    const struct rank_summary *right = *(const struct rank_summary *const *)right_pointer;
    return left->busy_ns != right->busy_ns ? COMPARE(right->busy_ns, left->busy_ns) : COMPARE(left, right);
}

static bool learn_facts(struct map *known, const struct rank_summary *summary)
{
    size_t count_before = known->count;
    array_each (fact, &summary->facts)
        map_put(known, *fact, 1);
    return known->count > count_before;
}

bool *rank_summaries_choose(const struct rank_summary *summaries, size_t count)
{
    ARRAY(const struct rank_summary *) by_load = {0};
    for (size_t i = 0; i < count; i++)
        array_push(&by_load, &summaries[i]);
    array_sort(&by_load, compare_loads);
    struct map known_facts = {0};
    struct map chosen_ranks = {0};
    for (size_t i = 0; i < count; i++) {
        const struct rank_summary *summary = by_load.items[i];
        if (learn_facts(&known_facts, summary) || i == 0 || i == count / 2 || i == count - 1)
            map_put(&chosen_ranks, summary->rank + 1, 1);
    }
    bool *is_chosen = allocate(count, sizeof *is_chosen);
    for (size_t i = 0; i < count; i++)
        is_chosen[i] = summaries[i].job_size == 0 || map_get(&chosen_ranks, summaries[i].rank + 1);
    map_free(&chosen_ranks);
    map_free(&known_facts);
    array_free(&by_load);
    return is_chosen;
}
