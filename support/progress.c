#include "support/progress.h"

#include <stdbool.h>
#include <time.h>

#include "support/array.h"

#define CLEAR_LINE "\r\033[K"

enum {
    SILENT_MS = 1000,
    REDRAW_MS = 100,
};

static struct {
    FILE *terminal;
    int depth;
    int64_t next_draw_ms;
    bool is_shown;
} progress;

static _Thread_local bool is_muted;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void clear_line(void)
{
    if (!progress.is_shown)
        return;
    fputs(CLEAR_LINE, progress.terminal);
    fflush(progress.terminal);
    progress.is_shown = false;
}

void progress_enable(FILE *terminal)
{
    clear_line();
    progress.terminal = terminal;
}

void progress_mute_thread(void)
{
    is_muted = true;
}

void progress_begin(void)
{
    if (!is_muted && progress.terminal && progress.depth++ == 0)
        progress.next_draw_ms = now_ms() + SILENT_MS;
}

void progress_end(void)
{
    if (!is_muted && progress.depth > 0 && --progress.depth == 0)
        clear_line();
}

void progress_report(const char *activity, uint64_t done, uint64_t total)
{
    if (is_muted || !progress.terminal || progress.depth == 0 || now_ms() < progress.next_draw_ms)
        return;
    int percent = (int)(100.0 * (double)LESSER(done, total) / (double)GREATER(total, 1));
    fprintf(progress.terminal, CLEAR_LINE "cuadvise: %s: %d%%", activity, percent);
    fflush(progress.terminal);
    progress.is_shown = true;
    progress.next_draw_ms = now_ms() + REDRAW_MS;
}
