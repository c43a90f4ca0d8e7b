// Decides when a call path has been needed for so long that checking each of its calls is not worth the time.
// Calls that are skipped get TOUCH_SKIPPED.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct backoff {
    atomic_uint needed_streak;
    atomic_uint skipped;
};

// Paths may share an entry, which costs evidence or time but is never wrong. Entries are never freed.
struct path_history {
    struct backoff content;
    struct backoff source;
    struct backoff reads;
    struct backoff source_changes;
    atomic_uint_fast64_t guarded_bytes; // of its last download, or 0 if that was not watched
    atomic_uint_fast64_t unread_bytes;
    atomic_uint_fast64_t small_downloads;
    atomic_uint_fast64_t downloads_at_probe; // the last one
    atomic_uint probes;
    atomic_bool has_downloaded;
    atomic_bool download_looked_new; // its last one, unless that was its first
};

struct path_history *path_history_of(uint64_t stack_key);

bool backoff_should_check(struct backoff *backoff);
void backoff_report(struct backoff *backoff, bool was_needed);
