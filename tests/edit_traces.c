#include "edit_traces.h"

#include <string.h>

#include "costs.h"
#include "scratch.h"

enum {
    ROUNDS = 8,
    PIECES = 8,
};

struct stage {
    const char *file;
    const char *program;
    int round;
    uint32_t table;
    uint32_t scratch;
    uint32_t result; // pinned
    uint32_t field;
    uint32_t streams[2];
};

static uint32_t line_of(const char *program, const char *marker)
{
    const char *found = strstr(program, arena_format(&scratch_arena, "/*%s*/", marker));
    uint32_t line = 1;
    for (const char *next = program; found && next < found; next++)
        line += *next == '\n';
    return found ? line : 0;
}

static uint32_t stream_of(struct stage *stage, size_t number)
{
    if (stage->streams[number] == 0)
        stage->streams[number] = new_stream(STREAM_NON_BLOCKING);
    return stage->streams[number];
}

static void allocate_scratch(struct stage *stage)
{
    stage->scratch = new_buffer(MEMORY_DEVICE);
}

static void allocate_pinned(struct stage *stage)
{
    stage->scratch = new_buffer(MEMORY_PINNED);
}

static void free_scratch(struct stage *stage)
{
    free_buffer(stage->scratch);
}

static void upload_same(struct stage *stage)
{
    copy(LEGACY, stage->table, PAGEABLE,
         EVENT_BLOCKING | (stage->round == 0 ? EVENT_CONTENT_CHANGED : EVENT_CONTENT_SAME));
}

static void upload_new(struct stage *stage)
{
    copy(LEGACY, stage->table, PAGEABLE, EVENT_BLOCKING | EVENT_CONTENT_CHANGED);
}

static void clear_table(struct stage *stage)
{
    fill(LEGACY, stage->table);
}

static void upload_pieces(struct stage *stage)
{
    const uint64_t piece_bytes = 1024;
    for (uint64_t piece = 0; piece < PIECES; piece++) {
        upload_new(stage);
        array_last(&trace.recording.works)->size = piece_bytes;
        for (struct touch *side = last_touch() - 1; side <= last_touch(); side++) {
            side->offset += piece * piece_bytes;
            side->bytes = piece_bytes;
        }
    }
}

static void download(struct stage *stage)
{
    copy(LEGACY, PAGEABLE, stage->table, EVENT_BLOCKING);
}

static void duplicate_on_device(struct stage *stage)
{
    copy(LEGACY, stage->table, stage->field,
         EVENT_BLOCKING | (stage->round > 0 ? EVENT_CONTENT_SAME : EVENT_CONTENT_CHANGED));
}

static void shrink_last_copy(void)
{
    array_last(&trace.recording.works)->size = sizeof(float);
    for (struct touch *side = last_touch() - 1; side <= last_touch(); side++)
        side->bytes = sizeof(float);
}

static void download_number(struct stage *stage)
{
    download(stage);
    shrink_last_copy();
    host_access(PAGEABLE, TOUCH_READ);
}

static void download_same(struct stage *stage)
{
    copy(LEGACY, PAGEABLE, stage->table, EVENT_BLOCKING | EVENT_CONTENT_SAME);
}

static void download_async(struct stage *stage)
{
    copy(LEGACY, PAGEABLE, stage->table, 0);
}

static void read_all(struct stage *stage)
{
    (void)stage;
    host_access(PAGEABLE, TOUCH_READ);
}

static void read_start(struct stage *stage)
{
    read_all(stage);
    last_touch()->bytes = BUFFER_BYTES / 16;
}

static void launch_kernel(struct stage *stage)
{
    launch(LEGACY, stage->table, stage->scratch);
}

static void launch_long_kernel(struct stage *stage)
{
    trace.work_ns *= 2;
    launch(stream_of(stage, 0), stage->field, 0);
    trace.work_ns /= 2;
}

static void fetch_result(struct stage *stage, size_t stream)
{
    trace.work_ns /= 10;
    copy(stream_of(stage, stream), stage->result, stage->table, 0);
    trace.work_ns *= 10;
}

static void fetch_beside(struct stage *stage)
{
    fetch_result(stage, 1);
}

static void fetch_number_beside(struct stage *stage)
{
    fetch_beside(stage);
    shrink_last_copy();
}

static void fetch_in_turn(struct stage *stage)
{
    fetch_result(stage, 0);
}

static void read_result(struct stage *stage)
{
    host_access(stage->result, TOUCH_READ);
}

static void wait_for_all(struct stage *stage)
{
    (void)stage;
    wait_for_device();
}

static void work_on_host(struct stage *stage)
{
    (void)stage;
    host_works(MILLISECOND);
}

static const struct {
    const char *marker;
    void (*act)(struct stage *stage);
    bool needs_no_marker;
} actions[] = {
    {"allocate", allocate_scratch}, {"pin", allocate_pinned},
    {"free", free_scratch},         {"copy", upload_same},
    {"upload", upload_new},         {"pieces", upload_pieces},
    {"download", download},         {"again", download_same},
    {"async", download_async},      {"read", read_all},
    {"peek", read_start},           {"launch", launch_kernel, true},
    {"long", launch_long_kernel},   {"beside", fetch_beside},
    {"fetch", fetch_in_turn},       {"use", read_result},
    {"wait", wait_for_all},         {"fill", clear_table},
    {"work", work_on_host, true},   {"duplicate", duplicate_on_device},
    {"number", download_number},    {"probe", fetch_number_beside},
};

static void act(struct stage *stage, const char *word)
{
    const char *marker = arena_substring(&scratch_arena, word, strcspn(word, "/"));
    long period = strchr(word, '/') ? strtol(strchr(word, '/') + 1, NULL, 10) : 1;
    uint32_t line = line_of(stage->program, marker);
    if (line != 0)
        at_lines(stage->file, (const uint32_t[]){line, line_of(stage->program, "caller"), 0});
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (same_string(actions[i].marker, marker) && (line != 0 || actions[i].needs_no_marker) &&
            (stage->round + 1) % period == 0)
            actions[i].act(stage);
    }
}

static void calibrate(bool pinning_pays)
{
    const struct cost costs[] = {
        {COST_PINNED_UPLOAD_BYTE, 200},
        {COST_PINNED_DOWNLOAD_BYTE, 200},
        {COST_PIN_CALLS, pinning_pays ? 1000000 : 1000000000000},
        {COST_POOL_CALLS, 1000000},
        {COST_COMPARE_BYTE, 20},
    };
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        array_push(&trace.recording.costs, costs[i]);
}

// The program's line table then has this line, and no other.
static void mark_built_line(uint32_t line)
{
    if (line == 0)
        return;
    array_last(&trace.recording.files)->flags |= FILE_HAS_LINES;
    array_push(&trace.recording.line_runs,
               (struct line_run){(uint32_t)trace.recording.files.count - 1, line, line});
}

struct analysis *trace_program(const char *file, const char *program, const char *script, const char *kind)
{
    struct stage stage = {file, program};
    array_each (earlier, &trace.recording.files)
        earlier->flags &= ~(unsigned)FILE_IS_UNIT;
    at_lines(file, (const uint32_t[]){1, 0});
    stage.table = new_buffer(MEMORY_DEVICE);
    if (kind) {
        calibrate(same_string(kind, "copy.pageable"));
        stage.field = new_buffer(MEMORY_DEVICE);
        stage.result = new_buffer(MEMORY_PINNED);
    }
    for (; stage.round < ROUNDS; stage.round++) {
        for (const char *next = script; *next; next += strspn(next, " ")) {
            act(&stage, arena_substring(&scratch_arena, next, strcspn(next, " ")));
            next += strcspn(next, " ");
        }
    }
    mark_built_line(line_of(program, "built"));
    uint32_t clock_line = line_of(program, "last needed");
    at_lines(file, (const uint32_t[]){clock_line ? clock_line : 1, 0});
    if (clock_line != 0)
        read_clock();
    wait_for_device();
    return trace_analyze();
}
