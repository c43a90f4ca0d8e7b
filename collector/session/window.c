#include "collector/session/window.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/session/activity.h"
#include "collector/session/inheritance.h"

enum window_state {
    WINDOW_AHEAD,
    WINDOW_DUE, // it opens at the next driver call
    WINDOW_OPENING,
    WINDOW_OPEN,
    WINDOW_OVER,
};

static struct {
    uint64_t start_ns;
    uint64_t duration_ns;
    char range[RANGE_NAME_BYTES];
    bool follows_profiler;
} chosen;

static _Atomic(enum window_state) state;
static atomic_uint_fast64_t deadline_ns;
static atomic_uint_fast64_t opening_ns;
static atomic_long passes_left;
static atomic_bool profiler_is_on;

static uint64_t number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtoull(value, NULL, 10) : 0;
}

static void read_choice(void)
{
    const char *range = getenv(WINDOW_RANGE_VARIABLE);
    strncpy(chosen.range, range ? range : "", sizeof chosen.range - 1);
    chosen.start_ns = number_in(WINDOW_START_VARIABLE);
    chosen.duration_ns = number_in(WINDOW_DURATION_VARIABLE);
    chosen.follows_profiler = number_in(WINDOW_PROFILER_VARIABLE) != 0;
    passes_left = (long)number_in(WINDOW_COUNT_VARIABLE);
}

// A range may come before the driver does.
static void read_choice_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_choice);
}

static bool advance(enum window_state from, enum window_state to)
{
    return atomic_compare_exchange_strong(&state, &from, to);
}

static void make_due(uint64_t since_ns)
{
    if (advance(WINDOW_AHEAD, WINDOW_DUE) && chosen.duration_ns > 0)
        deadline_ns = since_ns + chosen.duration_ns;
}

static void look_at_clock(void)
{
    if (chosen.range[0] == '\0' && !chosen.follows_profiler && clock_now_ns() >= chosen.start_ns)
        make_due(chosen.start_ns);
}

bool window_opens_at_once(void)
{
    read_choice_once();
    look_at_clock();
    collector.is_in_window = !window_is_over() && advance(WINDOW_DUE, WINDOW_OPEN);
    return collector.is_in_window;
}

void window_before_call(struct thread_state *thread, uint32_t context)
{
    inheritance_note_context(context);
    look_at_clock();
    if (window_is_over() || !advance(WINDOW_DUE, WINDOW_OPENING))
        return;
    CUptiResult status = activity_start();
    if (status != CUPTI_SUCCESS)
        activity_report_failure(status);
    opening_ns = clock_now_ns();
    collector.is_in_window = true;
    inheritance_write(thread, opening_ns);
    if (!advance(WINDOW_OPENING, WINDOW_OPEN))
        collector.is_in_window = false;
}

uint64_t window_opening_ns(void)
{
    return opening_ns;
}

static bool begin_pass(void)
{
    uint64_t now_ns = clock_now_ns();
    if (now_ns < chosen.start_ns)
        return false;
    make_due(now_ns);
    return true;
}

// A pass that made no driver call has not opened the window, and does not count.
static void end_pass(void)
{
    if (!advance(WINDOW_DUE, WINDOW_AHEAD) && state != WINDOW_AHEAD && --passes_left == 0)
        window_close();
}

bool window_range_begins(const char *name)
{
    read_choice_once();
    bool is_chosen =
        chosen.range[0] != '\0' && (strcmp(chosen.range, name) == 0 || fnmatch(chosen.range, name, 0) == 0);
    return is_chosen && begin_pass();
}

void window_range_ends(void)
{
    end_pass();
}

void window_profiler_starts(void)
{
    if (chosen.follows_profiler && begin_pass())
        profiler_is_on = true;
}

void window_profiler_stops(void)
{
    if (atomic_exchange(&profiler_is_on, false))
        end_pass();
}

bool window_is_over(void)
{
    if (state != WINDOW_AHEAD && deadline_ns != 0 && clock_now_ns() >= deadline_ns)
        window_close();
    return state == WINDOW_OVER;
}

void window_close(void)
{
    state = WINDOW_OVER;
    if (atomic_exchange(&collector.is_in_window, false))
        thread_write_note(PROCESS_ENDS_EARLY, "");
}
