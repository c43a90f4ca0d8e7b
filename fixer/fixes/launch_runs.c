#include "fixer/fixes/launch_runs.h"

#include <stdatomic.h>
#include <string.h>

#include "fixer/base/system_symbols.h"
#include "run_protocol.h"

enum {
    MOST_CREDIT = 4 * LAUNCHES_BEFORE_GRAPHS,
    KEY_AFTER_FULL_RUN = 1,
    RUN_PLACES = 1021,
};

// A run is known by its first launch and the run before it. Each return with the same length earns credit.
static struct known_run {
    uint64_t key;
    unsigned length;
    unsigned credit; // in launches
} known_runs[RUN_PLACES];

static struct {
    uint64_t key;
    uint64_t shape;
    CUstream stream;
    unsigned length;
    unsigned most_length;
    int64_t last_ns;
} open_run;

static atomic_bool is_interrupted;

uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    hash = (hash ^ word) * golden_ratio;
    return hash ^ hash >> 32;
}

uint64_t plain_launch_hash(const struct plain_launch *launch)
{
    uint64_t hash =
        hash_mix(hash_mix((uintptr_t)launch->function, launch->shared_bytes), (uintptr_t)launch->stream);
    for (size_t i = 0; i < 3; i++)
        hash = hash_mix(hash, (uint64_t)launch->grid[i] << 32 | launch->block[i]);
    return hash;
}

bool run_goes_on_with(const struct plain_launch *launch)
{
    return !is_interrupted && open_run.length < open_run.most_length && launch->stream == open_run.stream &&
           system_clock_ns() - open_run.last_ns <= LONGEST_PAUSE_IN_A_RUN_NS;
}

static void learn_from_open_run(void)
{
    struct known_run *known = &known_runs[open_run.key % RUN_PLACES];
    if (known->key == open_run.key && known->length == open_run.length)
        known->credit += known->credit < MOST_CREDIT ? open_run.length : 0;
    else if (known->credit > known->length)
        known->credit -= known->length;
    else
        *known = (struct known_run){open_run.key, open_run.length};
}

// All parts of a long run are as long, whatever their launches are.
static uint64_t key_of_next_run(const struct plain_launch *first)
{
    if (open_run.length == LAUNCHES_IN_A_GRAPH)
        return hash_mix(KEY_AFTER_FULL_RUN, (uintptr_t)first->stream);
    return hash_mix(open_run.shape, plain_launch_hash(first));
}

struct run_forecast run_begin(const struct plain_launch *first)
{
    if (open_run.length >= LEAST_LAUNCHES_IN_A_GRAPH ||
        known_runs[open_run.key % RUN_PLACES].key == open_run.key)
        learn_from_open_run();
    uint64_t key = key_of_next_run(first);
    const struct known_run *known = &known_runs[key % RUN_PLACES];
    bool is_known = known->key == key && known->credit >= LAUNCHES_BEFORE_GRAPHS &&
                    known->length >= LEAST_LAUNCHES_IN_A_GRAPH;
    open_run = (__typeof__(open_run)){key, .stream = first->stream,
                                      .most_length = is_known ? known->length : LAUNCHES_IN_A_GRAPH};
    is_interrupted = false;
    return (struct run_forecast){key, is_known ? known->length : 0};
}

void run_add(const struct plain_launch *launch)
{
    open_run.shape = hash_mix(open_run.shape, plain_launch_hash(launch));
    open_run.length += open_run.length < open_run.most_length;
    open_run.last_ns = system_clock_ns();
}

void run_interrupt(void)
{
    if (!is_interrupted)
        is_interrupted = true;
}

void runs_forget(void)
{
    memset(known_runs, 0, sizeof known_runs);
    run_interrupt();
}
