#include "report/analysis/job_report.h"

#include <inttypes.h>

#include "analyzer/findings/spread.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/text.h"
#include "support/units.h"

// The job would take that much less if all ranks were as busy as the mean.
static int64_t imbalance_ns(struct spread load)
{
    return GREATER(load.most.time_ns - load.mean_ns, 0);
}

const char *describe_balance(struct analysis *analysis)
{
    struct spread load = spread_of_load(analysis);
    if (load.rank_count == 0)
        return NULL;
    return arena_format(&analysis->arena,
                        "Its %zu ranks spend %s (rank %" PRIu32 ") to %s (rank %" PRIu32
                        ") on their own work. That imbalance costs %s (%s).",
                        load.rank_count, DURATION(load.least.time_ns), load.least.rank,
                        DURATION(load.most.time_ns), load.most.rank, DURATION(imbalance_ns(load)),
                        PERCENTAGE(imbalance_ns(load), analysis->run_ns));
}

const char *describe_critical_rank(struct analysis *analysis, const struct overview *overview)
{
    static const char *const activities[] = {"the host's work before", "the call at", "the GPU work of"};
    const struct critical_rank *critical = &overview->critical_rank;
    if (critical->time_ns == 0)
        return NULL;
    return arena_format(&analysis->arena,
                        "The critical path runs through rank %" PRIu32
                        " for %s of the run, most of all through %s %s (%s).",
                        critical->rank, PERCENTAGE(critical->time_ns, analysis->run_ns),
                        activities[critical->longest.activity],
                        event_place(&analysis->arena, analysis->recording, critical->longest.event),
                        PERCENTAGE(critical->longest.time_ns, analysis->run_ns));
}

const char *describe_sharing(struct analysis *analysis, const struct overview *overview)
{
    const int64_t least_share_one_in = 20;
    for (const struct limit_share *share = overview->shares; share < overview->shares + LIMIT_COUNT;
         share++) {
        if (share->limit == LIMIT_SHARED_GPU && share->time_ns > analysis->run_ns / least_share_one_in)
            return arena_format(&analysis->arena,
                                "Its work waits %s for its turn on a GPU that another process uses too. Give "
                                "each rank a GPU of its own, or start CUDA's Multi-Process Service (MPS).",
                                DURATION(share->time_ns));
    }
    return NULL;
}

const char *describe_spread(struct analysis *analysis, const struct call_path *path)
{
    struct spread spread = spread_of_path(analysis, path);
    if (spread.rank_count == 0)
        return NULL;
    if (spread.rank_count == 1)
        return arena_format(&analysis->arena, "only rank %" PRIu32 " makes these calls", spread.most.rank);
    return arena_format(&analysis->arena,
                        "in %zu ranks the calls take %s (rank %" PRIu32 ") to %s (rank %" PRIu32
                        "), and %s on average",
                        spread.rank_count, DURATION(spread.least.time_ns), spread.least.rank,
                        DURATION(spread.most.time_ns), spread.most.rank, DURATION(spread.mean_ns));
}

static json_t *json_rank_time(struct rank_time time)
{
    return json_pack("{sI sI}", "rank", (json_int_t)time.rank, "time_ns", (json_int_t)time.time_ns);
}

static json_t *json_of_spread(struct spread spread)
{
    if (spread.rank_count == 0)
        return json_null();
    return json_pack("{sI so so so sI}", "ranks", (json_int_t)spread.rank_count, "least",
                     json_rank_time(spread.least), "median", json_rank_time(spread.median), "most",
                     json_rank_time(spread.most), "mean_ns", (json_int_t)spread.mean_ns);
}

json_t *json_spread(const struct analysis *analysis, const struct call_path *path)
{
    return json_of_spread(spread_of_path(analysis, path));
}

static json_t *json_critical_rank(const struct analysis *analysis, const struct critical_rank *critical)
{
    if (critical->time_ns == 0)
        return json_null();
    return json_pack(
        "{sI sI so ss sI}", "rank", (json_int_t)critical->rank, "time_ns", (json_int_t)critical->time_ns,
        "site", json_site(analysis->recording, critical->longest.event), "activity",
        activity_name(critical->longest.activity), "site_time_ns", (json_int_t)critical->longest.time_ns);
}

json_t *json_job(const struct analysis *analysis, const struct overview *overview)
{
    struct spread load = spread_of_load(analysis);
    if (load.rank_count == 0)
        return json_null();
    return json_pack("{so sI so sI}", "own_work", json_of_spread(load), "imbalance_ns",
                     (json_int_t)imbalance_ns(load), "critical_rank",
                     json_critical_rank(analysis, &overview->critical_rank), "summarized_ranks",
                     (json_int_t)analysis->other_rank_count);
}
