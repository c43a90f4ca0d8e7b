#include "fixer/fixes/graphs.h"

#include <string.h>

#include "fixer/base/messages.h"
#include "fixer/base/sites.h"
#include "fixer/fixes/kernel_chains.h"
#include "fixer/fixes/reminder.h"
#include "fixer/streams/debts.h"
#include "inject/spin_lock.h"

enum {
    PROVEN_PLACES = 2039,
    PROVEN_PROBES = 4,
};

// A launch only tries to take it. A thread waits for it only if another has launches held.
static struct spin_lock turn;
static struct run_forecast forecast; // its length is 0 unless the open run is being held
static atomic_size_t held_count;
static struct held_launch held[LAUNCHES_IN_A_GRAPH];
static struct stream *held_stream;
static _Atomic uint64_t all_held_count;

// A launch that is held cannot fail in time, so it must be just like one that has succeeded.
static struct plain_launch proven[PROVEN_PLACES + PROVEN_PROBES];
static atomic_uint most_proven_shared_bytes;
static atomic_bool are_kernels_changed;

// The place that has the launch, or else the one to put it in.
static struct plain_launch *place_of(const struct plain_launch *launch)
{
    struct plain_launch *first = &proven[plain_launch_hash(launch) % PROVEN_PLACES];
    for (struct plain_launch *place = first; place < first + PROVEN_PROBES; place++) {
        if (!place->function || memcmp(place, launch, sizeof *launch) == 0)
            return place;
    }
    return first;
}

// The program's next call tells it of a lasting fault.
static void launch_alone(struct held_launch *launch)
{
    CUresult status = held_launch_make(launch);
    if (!status_is_fault(status) || status_is_lasting(status))
        return;
    say("the launch at %s, which had been held back for a graph, failed with CUDA error %d",
        launch->site->label, (int)status);
    end_program("graphs");
}

// They count as work again: another thread's wait or copy may have come since they were counted, and has not
// covered them.
static void end_holding(void)
{
    work_end(held_stream, EXPOSES_LATER);
    held_count = 0;
}

// The thread may be another than the one that launched, with no context or another one.
static void launch_each_alone(void)
{
    CUcontext own = NULL;
    forecast.length = 0;
    if (held_count == 0)
        return;
    driver.cuCtxGetCurrent(&own);
    if (own != fixed_context.handle)
        driver.cuCtxSetCurrent(fixed_context.handle);
    for (size_t i = 0; i < held_count; i++)
        launch_alone(&held[i]);
    if (own != fixed_context.handle)
        driver.cuCtxSetCurrent(own);
    end_holding();
}

static void launch_as_graph(void)
{
    enum chain_result result = chain_launch(forecast.key, held, held_count);
    if (result == CHAIN_REFUSED)
        fixes_turn_off(FIX_GRAPHS, "the driver refused a graph");
    if (result != CHAIN_LAUNCHED)
        launch_each_alone();
    for (size_t i = 0; i < held_count; i++)
        site_count_deed(held[i].site, DEED_IN_GRAPH);
    end_holding();
}

void graphs_release_launches(void)
{
    run_interrupt();
    if (held_count == 0)
        return;
    spin_lock(&turn);
    launch_each_alone();
    spin_unlock(&turn);
}

// On the reminder's thread. False if nothing has been held since its last look.
static bool release_if_left(void)
{
    static THREAD_LOCAL uint64_t seen_count;
    uint64_t count = all_held_count;
    bool has_moved = count != seen_count;
    seen_count = count;
    is_inside_fixer = true;
    if (!has_moved && held_count > 0)
        graphs_release_launches();
    return has_moved;
}

static void drop_changed_kernels(void)
{
    if (!are_kernels_changed || !atomic_exchange(&are_kernels_changed, false))
        return;
    launch_each_alone();
    memset(proven, 0, sizeof proven);
    most_proven_shared_bytes = 0;
    chains_destroy();
    runs_forget();
}

// If a first run has failed, so does this launch.
static bool hold(const struct plain_launch *launch, void **arguments)
{
    struct held_launch *next = &held[held_count];
    if (forecast.length == 0 || memcmp(place_of(launch), launch, sizeof *launch) != 0 ||
        streams_hold_untried_work() || !reminder_ensure(release_if_left))
        return false;
    next->site = site_for(FIX_GRAPHS);
    struct stream *stream =
        next->site && held_launch_fill(next, launch, arguments) ? work_begin(launch->stream) : NULL;
    if (!stream)
        return false;
    held_stream = stream;
    work_end(stream, EXPOSES_LATER);
    all_held_count++;
    if (++held_count == forecast.length)
        launch_as_graph();
    run_add(launch);
    return true;
}

// No other thread could make a launch in this one's own default stream.
bool graphs_hold_launch(const struct plain_launch *launch, void **arguments)
{
    if (!fix_is_on(FIX_GRAPHS) || launch->stream == CU_STREAM_PER_THREAD || !spin_try_lock(&turn)) {
        graphs_release_launches();
        return false;
    }
    drop_changed_kernels();
    if (!run_goes_on_with(launch)) {
        launch_each_alone();
        forecast = run_begin(launch);
    }
    bool is_held = hold(launch, arguments);
    if (!is_held)
        launch_each_alone();
    spin_unlock(&turn);
    return is_held;
}

void graphs_note_launched(const struct plain_launch *launch)
{
    if (!fix_is_on(FIX_GRAPHS) || launch->stream == CU_STREAM_PER_THREAD || !spin_try_lock(&turn))
        return;
    *place_of(launch) = *launch;
    if (launch->shared_bytes > most_proven_shared_bytes)
        most_proven_shared_bytes = launch->shared_bytes;
    launch_each_alone();
    run_add(launch);
    spin_unlock(&turn);
}

bool graphs_have_held_launches(void)
{
    return all_held_count > 0;
}

void graphs_forget_kernels(void)
{
    are_kernels_changed = true;
}

// Libraries raise a kernel's limit of shared memory before each launch, which makes no launch fail.
static CUresult set_attribute(const struct driver_call *call, CUfunction_attribute attribute, unsigned value)
{
    bool is_harmless =
        attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT ||
        (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value >= most_proven_shared_bytes) ||
        (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED && value != 0);
    if (!is_harmless)
        graphs_forget_kernels();
    if (attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)
        kernels_distrust_clusters();
    return call_forward(call);
}

CUresult handle_function_attribute(const struct driver_call *call)
{
    return set_attribute(call, call_unsigned(call, 1), call_unsigned(call, 2));
}

CUresult handle_kernel_attribute(const struct driver_call *call)
{
    return set_attribute(call, call_unsigned(call, 0), call_unsigned(call, 1));
}

void graphs_forget(void)
{
    chains_forget();
    graphs_forget_kernels();
}
