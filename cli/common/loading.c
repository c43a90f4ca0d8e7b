#include "cli/common/loading.h"

#include "cli/common/summarizing.h"
#include "store/database.h"
#include "store/merge.h"

enum {
    MOST_RANKS_READ_WHOLE = 16
};

static bool load_and_merge(struct recording *recording, const string_array *paths, struct error *error)
{
    if (paths->count == 1)
        return recording_load(recording, paths->items[0], error);
    struct recording *parts = allocate(paths->count, sizeof *parts);
    bool loaded = true;
    for (size_t i = 0; loaded && i < paths->count; i++)
        loaded = recording_load(&parts[i], paths->items[i], error);
    for (size_t i = 0; !loaded && i < paths->count; i++)
        recording_free(&parts[i]);
    loaded = loaded && recordings_merge(recording, parts, paths->count, error);
    free(parts);
    return loaded;
}

static bool is_of_a_large_job(const char *path)
{
    struct recording recording;
    struct error error;
    bool is_large = recording_load(&recording, path, &error) && recording.ranks.count > 0 &&
                    recording.ranks.items[0].job_size > MOST_RANKS_READ_WHOLE;
    recording_free(&recording);
    return is_large;
}

// The chosen ranks have all other flags too.
static void add_other_rank(struct recording *recording, const struct rank_summary *summary)
{
    uint32_t flags = summary->flags & (PROCESS_CUT_SHORT | PROCESS_ENDS_EARLY);
    array_push(&recording->ranks,
               (struct rank){(uint32_t)recording->processes.count, summary->rank, summary->job_size});
    array_push(&recording->processes, (struct process){.executable = "", .flags = flags});
}

// Moves the summaries that are not chosen to `others`, and frees the rest.
static string_array choose_paths(const string_array *paths, struct rank_summary *summaries,
                                 rank_summaries *others)
{
    string_array chosen = {0};
    bool *is_chosen = rank_summaries_choose(summaries, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        if (is_chosen[i]) {
            array_push(&chosen, paths->items[i]);
            rank_summary_free(&summaries[i]);
        } else {
            array_push(others, summaries[i]);
        }
    }
    free(is_chosen);
    return chosen;
}

bool recordings_load(struct recording *recording, rank_summaries *other_ranks, const string_array *paths,
                     struct error *error)
{
    if (paths->count <= MOST_RANKS_READ_WHOLE || !is_of_a_large_job(paths->items[0]))
        return load_and_merge(recording, paths, error);
    struct rank_summary *summaries = allocate(paths->count, sizeof *summaries);
    bool loaded = summaries_get(paths, summaries, error);
    string_array chosen = choose_paths(paths, summaries, other_ranks);
    loaded = loaded && load_and_merge(recording, &chosen, error);
    for (size_t i = 0; loaded && i < other_ranks->count; i++)
        add_other_rank(recording, &other_ranks->items[i]);
    array_free(&chosen);
    free(summaries);
    return loaded;
}

void rank_summaries_free(rank_summaries *summaries)
{
    array_each (summary, summaries)
        rank_summary_free(summary);
    array_free(summaries);
}
