#include "collector/evidence/device_check.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "collector/evidence/busy_streams.h"
#include "collector/hash_kernel/hash_kernel.h"

enum {
    MAX_CONTEXTS = 16,
    MAX_JOBS = HASH_SLOTS / 2,
    PATIENCE_NS = 50000000,
};

// The kernel and its results, in one context. Results are in memory that we register: an allocation of ours
// would share the driver's blocks with the program's, and change what those cost.
struct hasher {
    uint32_t context;
    CUfunction kernel; // NULL if it could not be loaded
    volatile struct hash_result *results;
    CUdeviceptr results_on_device;
};

struct content_job {
    struct hasher *hasher; // NULL once the job is over
    struct content_questions questions;
    CUstream stream;
    uint64_t key; // the same for all copies from one source, so that their hashes can be compared
    uint32_t correlation;
    bool is_blocking;
    bool is_launched; // its last hash is in the stream
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hasher hashers[MAX_CONTEXTS];
static struct content_job jobs[MAX_JOBS];
static atomic_uint_fast64_t first_job;
static atomic_uint_fast64_t next_job;

static void load(struct hasher *hasher)
{
    const size_t bytes = HASH_SLOTS * sizeof *hasher->results;
    void *results = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CUmodule module;
    bool loaded = results != MAP_FAILED &&
                  cuda.cuModuleLoadData(&module, hash_kernel_image) == CUDA_SUCCESS &&
                  cuda.cuModuleGetFunction(&hasher->kernel, module, HASH_KERNEL_NAME) == CUDA_SUCCESS &&
                  cuda.cuMemHostRegister_v2(results, bytes, CU_MEMHOSTREGISTER_DEVICEMAP) == CUDA_SUCCESS &&
                  cuda.cuMemHostGetDevicePointer_v2(&hasher->results_on_device, results, 0) == CUDA_SUCCESS;
    hasher->results = results;
    if (!loaded) {
        hasher->kernel = NULL;
        thread_write_note(
            0, "duplicate uploads were not looked for: the collector's kernel does not load on this "
               "GPU and driver; build cuadvise with this machine's CUDA Toolkit");
    }
}

static struct hasher *hasher_for(uint32_t context)
{
    struct hasher *unused = NULL;
    for (struct hasher *hasher = hashers; hasher < hashers + MAX_CONTEXTS; hasher++) {
        if (hasher->context == context)
            return hasher->kernel ? hasher : NULL;
        if (!unused && hasher->context == 0)
            unused = hasher;
    }
    if (!unused)
        return NULL;
    unused->context = context;
    load(unused);
    return unused->kernel ? unused : NULL;
}

void device_check_prepare(uint32_t context)
{
    static THREAD_LOCAL uint32_t prepared_context;
    if (context == prepared_context)
        return;
    prepared_context = context;
    pthread_mutex_lock(&lock);
    hasher_for(context);
    pthread_mutex_unlock(&lock);
}

static unsigned slot_of(const struct content_job *job, bool after)
{
    return 2 * (unsigned)(job - jobs) + after;
}

static bool launch(const struct content_job *job, const struct spool_touch *range, bool after)
{
    const uint64_t bytes_per_block = 16 << 10;
    uint64_t blocks = (range->bytes + bytes_per_block - 1) / bytes_per_block;
    uint64_t address = range->address;
    uint64_t bytes = range->bytes;
    uint64_t key = job->key;
    unsigned slot = slot_of(job, after);
    void *arguments[] = {&address, &bytes, &key, &slot, &job->hasher->results_on_device};
    job->hasher->results[slot].is_ready = 0;
    return cuda.cuLaunchKernel(job->hasher->kernel,
                               blocks < HASH_MAX_BLOCKS ? (unsigned)blocks : HASH_MAX_BLOCKS, 1, 1,
                               HASH_BLOCK_THREADS, 1, 1, 0, job->stream, arguments, NULL) == CUDA_SUCCESS;
}

static bool has_answer(const struct content_job *job)
{
    return job->is_launched &&
           __atomic_load_n(&job->hasher->results[slot_of(job, true)].is_ready, __ATOMIC_ACQUIRE);
}

static unsigned answer_for_destination(const struct content_job *job)
{
    const volatile struct hash_result *results = &job->hasher->results[slot_of(job, false)];
    bool same = results[0].hash[0] == results[1].hash[0] && results[0].hash[1] == results[1].hash[1];
    backoff_report(job->questions.destination, !same);
    return same ? EVENT_CONTENT_SAME : EVENT_CONTENT_CHANGED;
}

// The last hash may be older than the last upload. A match then only ends the back-off.
static unsigned answer_for_source(const struct content_job *job)
{
    const volatile struct hash_result *result = &job->hasher->results[slot_of(job, true)];
    struct uploaded_hash *last = job->questions.last_hash;
    bool same = result->hash[0] == last->hash[0] && result->hash[1] == last->hash[1];
    bool follows = last->correlation == job->questions.last_correlation;
    if (last->correlation != 0)
        backoff_report(job->questions.source, !same);
    *last = (struct uploaded_hash){{result->hash[0], result->hash[1]}, job->correlation};
    return same && follows ? EVENT_SOURCE_SAME : 0;
}

static void write_answer(struct thread_state *thread, struct content_job *job)
{
    struct spool_content answer = {.correlation = job->correlation};
    if (job->questions.destination)
        answer.flags |= answer_for_destination(job);
    if (job->questions.source)
        answer.flags |= answer_for_source(job);
    spool_append(&thread->spool, SPOOL_CONTENT, &answer, sizeof answer, NULL);
    job->hasher = NULL;
}

static void collect_locked(struct thread_state *thread)
{
    for (uint64_t i = first_job; i < next_job; i++) {
        struct content_job *job = &jobs[i % MAX_JOBS];
        if (job->hasher && has_answer(job))
            write_answer(thread, job);
        if (!job->hasher && i == first_job)
            first_job++;
    }
}

void device_check_collect(struct thread_state *thread)
{
    pthread_mutex_lock(&lock);
    collect_locked(thread);
    pthread_mutex_unlock(&lock);
}

static struct content_job *start_job(const struct call *call, const struct content_questions *questions)
{
    collect_locked(current_thread);
    struct hasher *hasher = next_job - first_job < MAX_JOBS ? hasher_for(call->event->context) : NULL;
    if (!hasher)
        return NULL;
    struct content_job *job = &jobs[next_job++ % MAX_JOBS];
    *job = (struct content_job){
        .hasher = hasher,
        .questions = *questions,
        .stream = call_stream(call),
        .key = call->event->touches[1].address * 0x9e3779b97f4a7c15ULL,
        .correlation = call->event->correlation,
        .is_blocking = call->event->flags & EVENT_BLOCKING,
    };
    return job;
}

static void abandon(struct content_job *job)
{
    pthread_mutex_lock(&lock);
    job->hasher = NULL;
    pthread_mutex_unlock(&lock);
}

struct content_job *device_check_before(const struct call *call, const struct content_questions *questions)
{
    if (!busy_streams_drain_beside(call_stream(call)))
        return NULL;
    pthread_mutex_lock(&lock);
    struct content_job *job = start_job(call, questions);
    pthread_mutex_unlock(&lock);
    if (!job || !questions->destination || launch(job, &call->event->touches[0], false))
        return job;
    abandon(job);
    return NULL;
}

void device_check_after(const struct call *call, struct content_job *job)
{
    if (call->event->flags & EVENT_FAILED || !launch(job, &call->event->touches[0], true)) {
        abandon(job);
        return;
    }
    pthread_mutex_lock(&lock);
    job->is_launched = true;
    pthread_mutex_unlock(&lock);
}

// With no stream, asks about the jobs of blocking copies.
static bool any_job_runs(struct thread_state *thread, CUstream beside)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    collect_locked(thread);
    for (uint64_t i = first_job; i < next_job && !found; i++) {
        const struct content_job *job = &jobs[i % MAX_JOBS];
        found = job->hasher && job->is_launched && (beside ? job->stream != beside : job->is_blocking);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void device_check_finish_beside(struct thread_state *thread, CUstream stream)
{
    if (first_job == next_job)
        return;
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    while (any_job_runs(thread, stream) && clock_now_ns() < deadline_ns)
        sched_yield();
}

void device_check_finish_blocking(struct thread_state *thread)
{
    device_check_finish_beside(thread, NULL);
}

// The results stay mapped: the driver may still write to them while it ends the context.
void device_check_end_context(struct thread_state *thread, uint32_t context)
{
    pthread_mutex_lock(&lock);
    collect_locked(thread);
    for (struct content_job *job = jobs; job < jobs + MAX_JOBS; job++) {
        if (job->hasher && job->hasher->context == context)
            job->hasher = NULL;
    }
    for (struct hasher *hasher = hashers; hasher < hashers + MAX_CONTEXTS; hasher++) {
        if (hasher->context == context)
            hasher->context = 0;
    }
    pthread_mutex_unlock(&lock);
}
