#include "report/trace/trace_tracks.h"

#include "support/path.h"

enum {
    HIGHEST_PID = 1 << 22, // that Linux gives
    MOST_LANES = 256,      // of a row: twice the kernels that a GPU runs at once. The last takes all the rest
};

// One of a row's tracks.
struct lane {
    struct trace_track track;
    uint64_t now_ns;              // no slice may start earlier
    ARRAY(uint64_t) open_ends_ns; // of the slices that hold that moment, the outermost first
    uint32_t next;                // of the same row, counted from 1
};

static uint32_t highest_recorded_id(const struct recording *recording)
{
    uint32_t highest = 0;
    array_each (process, &recording->processes)
        highest = GREATER(highest, process->pid);
    array_each (thread, &recording->threads)
        highest = GREATER(highest, thread->tid);
    return LESSER(highest, (uint32_t)HIGHEST_PID);
}

// IDs recur in recordings from several machines or containers. To Perfetto, 0 is the idle task.
static uint32_t take_number(struct trace_tracks *tracks, struct map *taken, uint32_t wanted)
{
    if (wanted == 0 || wanted > HIGHEST_PID || map_get(taken, wanted))
        return tracks->next_number++;
    map_put(taken, wanted, 1);
    return wanted;
}

static bool is_main_thread(const struct recording *recording, const struct thread *thread)
{
    return thread->tid == recording->processes.items[thread->process].pid;
}

static void number_processes_and_threads(struct trace_tracks *tracks)
{
    const struct recording *recording = tracks->recording;
    struct map taken = {0};
    tracks->next_number = highest_recorded_id(recording) + 1;
    for (size_t i = 0; i < recording->processes.count; i++)
        tracks->pids[i] = take_number(tracks, &taken, recording->processes.items[i].pid);
    for (size_t i = 0; i < recording->threads.count; i++) {
        const struct thread *thread = &recording->threads.items[i];
        tracks->tids[i] = is_main_thread(recording, thread) ? tracks->pids[thread->process]
                                                            : take_number(tracks, &taken, thread->tid);
    }
    map_free(&taken);
}

void trace_tracks_init(struct trace_tracks *tracks, const struct recording *recording,
                       struct trace_writer *writer)
{
    *tracks = (struct trace_tracks){.recording = recording, .writer = writer};
    tracks->pids = arena_allocate(&tracks->arena, recording->processes.count, sizeof *tracks->pids);
    tracks->tids = arena_allocate(&tracks->arena, recording->threads.count, sizeof *tracks->tids);
    number_processes_and_threads(tracks);
    for (size_t i = 0; i < recording->processes.count; i++) {
        const char *name = path_name(recording->processes.items[i].executable);
        trace_name_process(writer, tracks->pids[i], trace_quote(&tracks->arena, name[0] ? name : "process"));
    }
}

void trace_tracks_free(struct trace_tracks *tracks)
{
    array_each (lane, &tracks->lanes)
        array_free(&lane->open_ends_ns);
    array_free(&tracks->lanes);
    map_free(&tracks->first_lanes);
    arena_free(&tracks->arena);
}

static const char *stream_name(struct trace_tracks *tracks, struct trace_row row)
{
    static const char *const kinds[STREAM_KIND_COUNT] = {
        [STREAM_LEGACY] = " (default)", [STREAM_BLOCKING] = "", [STREAM_NON_BLOCKING] = " (non-blocking)"};
    if (row.stream == 0)
        return arena_format(&tracks->arena, "GPU %u", row.device);
    return arena_format(&tracks->arena, "GPU %u stream %u%s", row.device, row.stream,
                        kinds[tracks->recording->streams.items[row.stream].kind]);
}

static const char *row_name(struct trace_tracks *tracks, struct trace_row row)
{
    static const char *const contents[] = {
        [ROW_CALLS] = "calls", [ROW_RANGES] = "NVTX", [ROW_SET_UP] = "set-up"};
    if (row.kind == ROW_STREAM)
        return stream_name(tracks, row);
    if (row.kind == ROW_FINDINGS)
        return "findings";
    const struct thread *thread = &tracks->recording->threads.items[row.thread];
    if (is_main_thread(tracks->recording, thread))
        return arena_format(&tracks->arena, "main thread: %s", contents[row.kind]);
    return arena_format(&tracks->arena, "thread %u: %s", thread->tid, contents[row.kind]);
}

static uint32_t pid_of(const struct trace_tracks *tracks, struct trace_row row)
{
    return tracks->pids[tracks->recording->threads.items[row.thread].process];
}

// `position` is the lane's within its row. Returns its number. Both count from 1.
static uint32_t add_lane(struct trace_tracks *tracks, struct trace_row row, uint32_t position)
{
    bool is_the_thread = row.kind == ROW_CALLS && position == 1;
    struct trace_track track = {pid_of(tracks, row),
                                is_the_thread ? tracks->tids[row.thread] : tracks->next_number++};
    const char *name = row_name(tracks, row);
    if (position > 1)
        name = arena_format(&tracks->arena, "%s, lane %u", name, position);
    trace_name_track(tracks->writer, track, trace_quote(&tracks->arena, name));
    array_push(&tracks->lanes, (struct lane){.track = track});
    return (uint32_t)tracks->lanes.count;
}

static uint32_t first_lane(struct trace_tracks *tracks, struct trace_row row)
{
    bool is_of_process = row.kind == ROW_STREAM || row.kind == ROW_FINDINGS;
    uint32_t owner = is_of_process ? pid_of(tracks, row) : tracks->tids[row.thread];
    uint64_t key = hash_pair(hash_pair(row.kind, owner), hash_pair(row.stream, row.device));
    uint32_t number = map_get(&tracks->first_lanes, key);
    if (number == 0) {
        number = add_lane(tracks, row, 1);
        map_put(&tracks->first_lanes, key, number);
    }
    return number;
}

// False if the slice does not fit.
static bool add_to_lane(struct lane *lane, uint64_t start_ns, uint64_t end_ns, bool may_nest)
{
    if (start_ns < lane->now_ns)
        return false;
    lane->now_ns = start_ns;
    while (lane->open_ends_ns.count > 0 && *array_last(&lane->open_ends_ns) <= start_ns)
        lane->open_ends_ns.count--;
    if (lane->open_ends_ns.count > 0 && !(may_nest && end_ns <= *array_last(&lane->open_ends_ns)))
        return false;
    array_push(&lane->open_ends_ns, end_ns);
    return true;
}

struct trace_track trace_tracks_place(struct trace_tracks *tracks, struct trace_row row, uint64_t start_ns,
                                      uint64_t duration_ns)
{
    bool may_nest = row.kind != ROW_STREAM; // a kernel that runs beside a longer one is no part of it
    uint32_t number = first_lane(tracks, row);
    for (uint32_t position = 1; position < MOST_LANES; position++) {
        if (add_to_lane(&tracks->lanes.items[number - 1], start_ns, start_ns + duration_ns, may_nest))
            break;
        if (tracks->lanes.items[number - 1].next == 0) {
            uint32_t added = add_lane(tracks, row, position + 1);
            tracks->lanes.items[number - 1].next = added;
        }
        number = tracks->lanes.items[number - 1].next;
    }
    return tracks->lanes.items[number - 1].track;
}
