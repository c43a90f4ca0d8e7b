#include "machine.h"

#include "support/path.h"

#define BEGINNING_NS 1000000000000ULL
#define EXECUTABLE "/nonexistent/program"
#define LIBRARIES_ADDRESS 0x7f0000000000ULL

enum {
    LIBRARY_COUNT = 100,
    LIBRARY_BYTES = 1 << 24,
    NATIVE_FRAMES = 12,
    KERNEL_COUNT = 16,
    FIRST_KERNEL_KEY = 1 << 20,
    LINES_IN_A_FUNCTION = 20,
    START_DELAY_NS = 3000,
};

// The times are near those of an H200.
static const struct {
    const char *name;
    enum operation operation;
    uint64_t own_ns;
} functions[FUNCTION_COUNT] = {
    [CREATE_CONTEXT] = {"cuDevicePrimaryCtxRetain", OP_CONTEXT_CREATE, 150000000},
    [LOAD_MODULE] = {"cuLibraryLoadData", OP_MODULE_LOAD, 2000000},
    [UNLOAD_MODULE] = {"cuLibraryUnload", OP_MODULE_UNLOAD, 200000},
    [CREATE_STREAM] = {"cudaStreamCreate", OP_STREAM_CREATE, 10000},
    [DESTROY_STREAM] = {"cudaStreamDestroy", OP_STREAM_DESTROY, 5000},
    [CREATE_EVENT] = {"cudaEventCreate", OP_EVENT_CREATE, 1000},
    [ALLOCATE] = {"cudaMalloc", OP_ALLOCATE, 70000},
    [ALLOCATE_PINNED] = {"cudaMallocHost", OP_ALLOCATE, 700000},
    [FREE] = {"cudaFree", OP_FREE, 70000},
    [COPY] = {"cudaMemcpy", OP_COPY, 7000},
    [COPY_ASYNC] = {"cudaMemcpyAsync", OP_COPY, 3000},
    [LAUNCH] = {"cudaLaunchKernel", OP_LAUNCH, 4000},
    [GET_ERROR] = {"cudaGetLastError", OP_ERROR_QUERY, 200},
    [RECORD_EVENT] = {"cudaEventRecord", OP_EVENT_RECORD, 2000},
    [JOIN_EVENT] = {"cudaStreamWaitEvent", OP_STREAM_JOIN, 1000},
    [WAIT_FOR_STREAM] = {"cudaStreamSynchronize", OP_STREAM_WAIT, 3000},
    [WAIT_FOR_DEVICE] = {"cudaDeviceSynchronize", OP_DEVICE_WAIT, 3000},
    [HOST_ACCESS] = {"", OP_HOST_ACCESS, 0},
    [ALL_REDUCE] = {"MPI_Allreduce", OP_MPI_CALL, 8000},
    [EXIT] = {"", OP_EXIT, 0},
};

uint64_t machine_random(struct machine *machine, uint64_t bound)
{
    machine->random = hash_pair(machine->random, 0);
    return machine->random % bound;
}

// Within a quarter of the usual time.
static uint64_t about(struct machine *machine, uint64_t usual_ns)
{
    return usual_ns - usual_ns / 4 + machine_random(machine, usual_ns / 2 + 1);
}

static struct machine_thread *current(const struct machine *machine)
{
    return &machine->threads.items[machine->thread];
}

static void add_name(FILE *file, uint64_t key, const char *text)
{
    struct spool_name name = {{SPOOL_NAME}, key};
    spool_file_add_with_text(file, &name, sizeof name, text);
}

static void describe_machine(struct machine *machine)
{
    struct spool_device device = {{SPOOL_DEVICE}, 0, 132, 2048, 32, 65536, 233472, 1024, 90, 3};
    spool_file_add_with_text(machine->activity, &device, sizeof device, "a simulated GPU");
    for (int function = 1; function < FUNCTION_COUNT; function++)
        add_name(machine->activity, function, functions[function].name);
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        char name[32];
        snprintf(name, sizeof name, "kernel%d", kernel);
        add_name(machine->activity, FIRST_KERNEL_KEY + kernel, name);
    }
}

void machine_list_libraries(struct machine *machine)
{
    machine->listings++;
    for (uint64_t i = 0; i < LIBRARY_COUNT; i++) {
        char path[64];
        uint64_t start = LIBRARIES_ADDRESS + i * LIBRARY_BYTES;
        struct spool_module module = {
            {SPOOL_MODULE}, current(machine)->now_ns, start, start, start + LIBRARY_BYTES};
        snprintf(path, sizeof path, "/nonexistent/%s.so.%d", i == 0 ? "libcudart" : "libother", (int)i);
        spool_file_add_with_text(current(machine)->file, &module, sizeof module, path);
    }
}

void machine_start(struct machine *machine, const char *folder, const char *source_path, uint32_t threads)
{
    *machine = (struct machine){.folder = folder, .source_path = source_path, .last_tid = threads + 1};
    for (uint32_t i = 0; i < threads; i++)
        array_push(
            &machine->threads,
            (struct machine_thread){spool_file_open(folder, BEGINNING_NS, i + 1, EXECUTABLE), BEGINNING_NS});
    machine->activity = spool_file_open(folder, BEGINNING_NS, threads + 1, EXECUTABLE);
    describe_machine(machine);
    machine_list_libraries(machine);
}

static void write_source(const struct machine *machine)
{
    struct arena arena = {0};
    FILE *source = create_file(path_folder(&arena, machine->source_path), path_name(machine->source_path));
    for (uint32_t line = 1; line <= machine->last_line; line++)
        fprintf(source, "    call_number_%u(buffer, stream)\n", line);
    spool_file_close(source);
    arena_free(&arena);
}

void machine_stop(struct machine *machine)
{
    write_source(machine);
    array_each (thread, &machine->threads)
        spool_file_close(thread->file);
    spool_file_close(machine->activity);
    array_free(&machine->threads);
    array_free(&machine->stream_ends_ns);
    map_free(&machine->known_stacks);
}

static uint64_t define_line(struct machine *machine, const char *function, uint32_t line)
{
    struct arena arena = {0};
    struct spool_script_frame frame = {{SPOOL_SCRIPT_FRAME}, hash_pair(hash_string(function), line), line};
    spool_file_add_with_text(current(machine)->file, &frame, sizeof frame,
                             arena_format(&arena, "%s\n%s", function, machine->source_path));
    machine->last_line = GREATER(machine->last_line, line);
    arena_free(&arena);
    return frame.key;
}

// The program's own frames are a script's, as those need no executable with debug info.
static uint64_t stack_key(struct machine *machine, const struct call *call)
{
    uint64_t key = (uint64_t)machine->listings << 32 | call->line;
    if (map_get(&machine->known_stacks, key))
        return key;
    map_put(&machine->known_stacks, key, 1);
    char function[32];
    uint64_t frames[NATIVE_FRAMES + 3];
    size_t count = 0;
    for (; count < NATIVE_FRAMES; count++)
        frames[count] = LIBRARIES_ADDRESS + 4096 * (count + 1) + call->function;
    if (call->helper_line != 0)
        frames[count++] = define_line(machine, "helper", call->helper_line);
    snprintf(function, sizeof function, "step%u", call->line / LINES_IN_A_FUNCTION);
    frames[count++] = define_line(machine, function, call->line);
    frames[count++] = define_line(machine, "solve", 1);
    struct spool_stack stack = {{SPOOL_STACK}, key, current(machine)->now_ns, NATIVE_FRAMES};
    spool_file_add(current(machine)->file, &stack, sizeof stack, frames, count * sizeof frames[0]);
    return key;
}

// Returns when the work ends.
static uint64_t run_work(struct machine *machine, const struct call *call, const struct spool_event *event)
{
    uint64_t *stream_end_ns = &machine->stream_ends_ns.items[call->stream];
    uint64_t ready_ns = call->stream == SPOOL_LEGACY_STREAM ? machine->device_end_ns : *stream_end_ns;
    struct spool_work work = {
        {SPOOL_WORK}, .size = call->touches[0].bytes, .correlation = event->correlation};
    work.kind = call->work;
    work.start_ns = GREATER(event->end_ns + START_DELAY_NS, ready_ns + START_DELAY_NS / 2);
    work.end_ns = work.start_ns + about(machine, call->work_ns);
    if (call->work == WORK_KERNEL) {
        work.name_key = FIRST_KERNEL_KEY + call->line % KERNEL_COUNT;
        work.size = 8 + call->line % KERNEL_COUNT;
        work.block_threads = 256;
        work.registers = 32;
    }
    spool_file_add(machine->activity, &work, sizeof work, NULL, 0);
    *stream_end_ns = work.end_ns;
    machine->device_end_ns = GREATER(machine->device_end_ns, work.end_ns);
    return work.end_ns;
}

static uint64_t awaited_ns(struct machine *machine, const struct call *call, const struct spool_event *event)
{
    uint64_t work_end_ns = call->work_ns > 0 ? run_work(machine, call, event) : 0;
    switch (call->function) {
    case COPY:
        return work_end_ns;
    case WAIT_FOR_STREAM:
        return machine->stream_ends_ns.items[call->stream];
    case WAIT_FOR_DEVICE:
        return machine->device_end_ns;
    case ALL_REDUCE:
        return call->others_ns;
    default:
        return 0;
    }
}

void machine_make_rank(struct machine *machine, struct launched_rank rank)
{
    struct spool_rank record = {{SPOOL_RANK}, rank.number, rank.job_size};
    spool_file_add(machine->activity, &record, sizeof record, NULL, 0);
    machine->random = rank.number;
}

void machine_call(struct machine *machine, struct call call)
{
    struct machine_thread *thread = current(machine);
    while (machine->stream_ends_ns.count <= call.stream)
        array_push(&machine->stream_ends_ns, 0);
    machine->calls += call.function < HOST_ACCESS;
    struct spool_event event = {
        .header = {SPOOL_EVENT},
        .overhead_ns = (uint32_t)about(machine, 900),
        .stack_key = stack_key(machine, &call),
        .stream = call.stream,
        .object = call.object,
        .correlation = (uint32_t)machine->calls,
        .context = 1,
        .driver_name = call.function,
        .runtime_name = call.function,
        .operation = functions[call.function].operation,
        .flags = (uint16_t)call.flags,
    };
    event.start_ns = thread->now_ns + event.overhead_ns + about(machine, 500);
    event.end_ns = event.start_ns + about(machine, functions[call.function].own_ns);
    uint64_t until_ns = awaited_ns(machine, &call, &event);
    if (until_ns > event.start_ns)
        event.end_ns += until_ns - event.start_ns;
    thread->now_ns = event.end_ns;
    size_t touch_count = 0;
    while (touch_count < COUNT_OF(call.touches) && call.touches[touch_count].address != 0)
        touch_count++;
    spool_file_add(thread->file, &event, sizeof event, call.touches, touch_count * sizeof call.touches[0]);
}

void machine_compute(struct machine *machine, uint64_t duration_ns)
{
    current(machine)->now_ns += about(machine, duration_ns);
}

void machine_replace_thread(struct machine *machine)
{
    spool_file_close(current(machine)->file);
    current(machine)->file = spool_file_open(machine->folder, BEGINNING_NS, ++machine->last_tid, EXECUTABLE);
}

void machine_join_threads(struct machine *machine)
{
    uint64_t now_ns = 0;
    array_each (thread, &machine->threads)
        now_ns = GREATER(now_ns, thread->now_ns);
    array_each (thread, &machine->threads)
        thread->now_ns = now_ns;
}
