#include "verifier/countdown.h"

#include <inttypes.h>
#include <string.h>

#include "support/median.h"

#define NS_PER_SECOND 1000000000LL

enum {
    SECONDS_BETWEEN_LINES = 5,
    MOST_SHOWN_SECONDS = 99,
    MOST_SHOWN_MINUTES = 119,
};

static bool is_run(enum step_kind kind)
{
    return kind == STEP_PLAIN_RUN || kind == STEP_DELAYED_RUN;
}

static struct step_tally *tally_of(struct countdown *countdown, enum step_kind kind, const char *command)
{
    array_each (tally, &countdown->tallies) {
        if (tally->kind == kind && same_string(tally->command, command))
            return tally;
    }
    array_push(&countdown->tallies, ((struct step_tally){kind, command}));
    return array_last(&countdown->tallies);
}

void countdown_expect(struct countdown *countdown, enum step_kind kind, const char *command, size_t count)
{
    tally_of(countdown, kind, command)->left += count;
}

void countdown_start_stage(struct countdown *countdown)
{
    array_each (tally, &countdown->tallies)
        tally->left = 0;
    countdown->is_line_due = true;
}

void countdown_note(struct countdown *countdown, enum step_kind kind, const char *command,
                    int64_t duration_ns)
{
    struct step_tally *tally = tally_of(countdown, kind, command);
    tally->left -= tally->left > 0;
    array_push(&tally->durations_ns, duration_ns);
    countdown->runs_done += is_run(kind);
    countdown->silent_ns += duration_ns;
    bool is_first_time = is_run(kind) && countdown->runs_done == 1;
    countdown->is_line_due |= is_first_time || countdown->silent_ns >= SECONDS_BETWEEN_LINES * NS_PER_SECOND;
}

// The lower median, which neither a first run with cold caches nor a run that hung can raise.
static int64_t usual_ns(const struct step_tally *tally)
{
    size_t count = tally->durations_ns.count;
    int64_t *durations = allocate(count, sizeof *durations);
    memcpy(durations, tally->durations_ns.items, count * sizeof *durations);
    int64_t median = value_of_rank(durations, count, (count - 1) / 2);
    free(durations);
    return median;
}

// A run that has not been timed is taken for a plain one of its command, or else of the first command.
static int64_t expected_ns(const struct countdown *countdown, const struct step_tally *wanted)
{
    if (wanted->durations_ns.count > 0)
        return usual_ns(wanted);
    const struct step_tally *alike = NULL;
    array_each (tally, &countdown->tallies) {
        bool is_timed_run = tally->kind == STEP_PLAIN_RUN && tally->durations_ns.count > 0;
        if (is_timed_run && (!alike || same_string(tally->command, wanted->command)))
            alike = tally;
    }
    return alike && is_run(wanted->kind) ? usual_ns(alike) : 0;
}

static size_t count_runs_left(const struct countdown *countdown)
{
    size_t count = 0;
    array_each (tally, &countdown->tallies)
        count += is_run(tally->kind) ? tally->left : 0;
    return GREATER(count, 1);
}

static int64_t estimate_seconds(const struct countdown *countdown)
{
    int64_t left_ns = 0;
    array_each (tally, &countdown->tallies) {
        size_t left = tally->kind == STEP_CHECK ? count_runs_left(countdown) : tally->left;
        left_ns += (int64_t)left * expected_ns(countdown, tally);
    }
    return GREATER((left_ns + NS_PER_SECOND / 2) / NS_PER_SECOND, 1);
}

static void append_time(struct text *line, int64_t seconds)
{
    int64_t minutes = (seconds + 30) / 60;
    if (seconds <= MOST_SHOWN_SECONDS)
        text_format(line, "%" PRId64 " s", seconds);
    else if (minutes <= MOST_SHOWN_MINUTES)
        text_format(line, "%" PRId64 " min", minutes);
    else
        text_format(line, "%.1f h", (double)minutes / 60);
}

void countdown_announce(struct countdown *countdown, struct text *line)
{
    if (!countdown->is_line_due)
        return;
    countdown->is_line_due = false;
    countdown->silent_ns = 0;
    text_format(line, "run %zu of about %zu", countdown->runs_done + 1,
                countdown->runs_done + count_runs_left(countdown));
    if (countdown->runs_done == 0)
        return;
    text_append(line, ", with about ");
    append_time(line, estimate_seconds(countdown));
    text_append(line, " to go");
}

void countdown_free(struct countdown *countdown)
{
    array_each (tally, &countdown->tallies)
        array_free(&tally->durations_ns);
    array_free(&countdown->tallies);
}
