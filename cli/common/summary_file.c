#include "cli/common/summary_file.h"

#include <sys/stat.h>

#include <jansson.h>

#include "launchers.h"
#include "store/database.h"
#include "store/limits.h"

static json_t *json_origin(const char *recording_path)
{
    struct stat status = {0};
    stat(recording_path, &status);
    return json_pack("{ss sI sI}", "cuadvise", CUADVISE_VERSION, "bytes", (json_int_t)status.st_size,
                     "changed", (json_int_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
}

static json_t *json_summary(const struct rank_summary *summary, json_t *origin)
{
    json_t *facts = json_array();
    json_t *paths = json_array();
    array_each (fact, &summary->facts)
        json_array_append_new(facts, json_integer((json_int_t)*fact));
    array_each (path, &summary->paths)
        json_array_append_new(paths, json_pack("[II]", (json_int_t)path->key, (json_int_t)path->time_ns));
    return json_pack("{so si si si sI so so}", "origin", origin, "rank", (int)summary->rank, "job_size",
                     (int)summary->job_size, "flags", (int)summary->flags, "busy_ns",
                     (json_int_t)summary->busy_ns, "facts", facts, "paths", paths);
}

bool summary_write(FILE *out, const char *recording_path, struct error *error)
{
    struct recording recording;
    json_t *origin = json_origin(recording_path);
    bool is_loaded = recording_load(&recording, recording_path, error);
    if (is_loaded) {
        struct rank_summary summary;
        rank_summary_make(&summary, &recording);
        json_t *value = json_summary(&summary, json_incref(origin));
        json_dumpf(value, out, JSON_COMPACT);
        fputc('\n', out);
        json_decref(value);
        rank_summary_free(&summary);
    }
    json_decref(origin);
    recording_free(&recording);
    return is_loaded;
}

static bool is_a_time(json_int_t time_ns)
{
    return (uint64_t)time_ns < TOTAL_TIME_LIMIT_NS;
}

static bool take_lists(struct rank_summary *summary, json_t *facts, json_t *paths)
{
    bool is_whole = json_array_size(facts) > 0 && json_is_array(paths);
    for (size_t i = 0; is_whole && i < json_array_size(facts); i++) {
        is_whole = json_is_integer(json_array_get(facts, i));
        array_push(&summary->facts, (uint64_t)json_integer_value(json_array_get(facts, i)));
    }
    for (size_t i = 0; is_whole && i < json_array_size(paths); i++) {
        json_int_t key = 0;
        json_int_t time_ns = 0;
        is_whole = json_unpack(json_array_get(paths, i), "[II]", &key, &time_ns) == 0 && is_a_time(time_ns);
        array_push(&summary->paths, (struct path_time){(uint64_t)key, time_ns});
    }
    return is_whole;
}

static bool take_summary(json_t *value, json_t *expected_origin, struct rank_summary *summary)
{
    json_t *origin;
    json_t *facts;
    json_t *paths;
    int rank;
    int job_size;
    int flags;
    json_int_t busy_ns;
    if (json_unpack(value, "{so si si si sI so so}", "origin", &origin, "rank", &rank, "job_size", &job_size,
                    "flags", &flags, "busy_ns", &busy_ns, "facts", &facts, "paths", &paths) != 0)
        return false;
    *summary = (struct rank_summary){(uint32_t)rank, (uint32_t)job_size, (uint32_t)flags, busy_ns};
    return json_equal(origin, expected_origin) && summary->job_size <= MOST_RANKS &&
           summary->rank < GREATER(summary->job_size, 1) && is_a_time(busy_ns) &&
           take_lists(summary, facts, paths);
}

bool summary_read(FILE *in, const char *recording_path, struct rank_summary *summary)
{
    json_t *value = json_loadf(in, JSON_DISABLE_EOF_CHECK, NULL);
    json_t *origin = json_origin(recording_path);
    *summary = (struct rank_summary){0};
    bool is_taken = value && take_summary(value, origin, summary);
    if (!is_taken)
        rank_summary_free(summary);
    json_decref(origin);
    json_decref(value);
    return is_taken;
}
