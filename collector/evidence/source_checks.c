#include "collector/evidence/source_checks.h"

#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/guard/host_events.h"
#include "collector/guard/host_pages.h"
#include "collector/spool/thread_state.h"
#include "inject/spin_lock.h"
#include "waiting_calls.h"

enum {
    MOST_CHECKS = 16,
    MOST_CHECKED_BYTES = 16 << 10,
    MOST_WAITS_WATCHED = 8,
};

struct source_check {
    uintptr_t address;
    uintptr_t bytes;
    XXH128_hash_t hash;
    struct backoff *backoff;
    uint32_t tid;
    unsigned waits_watched;
};

static struct spin_lock lock;
static struct source_check checks[MOST_CHECKS];
static atomic_size_t check_count;

// By now the bytes may be unmapped or guarded, so Linux reads them for us.
static bool hash_bytes(const struct source_check *check, XXH128_hash_t *hash)
{
    static unsigned char copy[MOST_CHECKED_BYTES];
    struct iovec ours = {copy, check->bytes};
    struct iovec theirs = {(void *)check->address, check->bytes};
    if (process_vm_readv(getpid(), &ours, 1, &theirs, 1, 0) != (ssize_t)check->bytes)
        return false;
    *hash = XXH3_128bits(copy, check->bytes);
    return true;
}

static bool holds_same_bytes(const struct source_check *one, const struct source_check *other)
{
    return one->address == other->address && one->bytes == other->bytes && one->tid == other->tid &&
           XXH128_isEqual(one->hash, other->hash);
}

// One check serves all the uploads of the same bytes.
static bool add_check(struct source_check check, uintptr_t start, uintptr_t end)
{
    check.address = start;
    check.bytes = end - start;
    if (check.bytes == 0)
        return true;
    if (check.bytes > MOST_CHECKED_BYTES || check_count == MOST_CHECKS || !hash_bytes(&check, &check.hash))
        return false;
    size_t index = 0;
    while (index < check_count && !holds_same_bytes(&checks[index], &check))
        index++;
    checks[index] = check;
    check_count += index == check_count;
    return true;
}

// A stack's bytes can be overwritten by a call and set again by the next, so there only a change is evidence.
unsigned source_checks_add(const struct call *call, const struct spool_touch *source, unsigned guarded)
{
    struct source_check check = {
        .backoff = &path_history_of(call->event->stack_key)->source_changes,
        .tid = current_thread->tid,
    };
    uintptr_t start = source->address;
    uintptr_t end = start + source->bytes;
    if (!backoff_should_check(check.backoff))
        return guarded | TOUCH_SKIPPED;
    spin_lock(&lock);
    bool is_checked =
        guarded ? add_check(check, start, page_ceiling(start)) && add_check(check, page_floor(end), end)
                : add_check(check, start, end);
    spin_unlock(&lock);
    if (!is_checked)
        return guarded;
    return host_pages_are_on_own_stack(start) ? TOUCH_PROBED : TOUCH_WATCHED;
}

static bool may_wait(const struct call *call)
{
    const struct spool_event *event = call->event;
    struct call_outline outline = {event->operation, event->flags, .frees_memory = true};
    if (event->operation == OP_COPY)
        return event->flags & EVENT_BLOCKING ||
               (call->touch_count > 0 && event->touches[0].flags & TOUCH_PAGEABLE);
    return event->operation == OP_STREAM_QUERY || event->operation == OP_EVENT_QUERY ||
           work_awaited_by(&outline) != AWAITS_NOTHING;
}

// Returns whether the check goes on. A hash does not tell which thread wrote, so another's wait ends it.
static bool compare(struct source_check *check)
{
    XXH128_hash_t hash;
    bool is_read = hash_bytes(check, &hash);
    bool has_changed = is_read && !XXH128_isEqual(hash, check->hash);
    bool is_own = check->tid == current_thread->tid;
    if (++check->waits_watched == 2) // the first wait after the upload has ended
        backoff_report(check->backoff, has_changed);
    if (is_read && !has_changed && is_own && check->waits_watched < MOST_WAITS_WATCHED)
        return true;
    host_events_probed(check->address, check->bytes,
                       has_changed && is_own ? TOUCH_WRITE : TOUCH_WRITE | TOUCH_UNCERTAIN);
    return false;
}

// Found only at the next wait, that change would seem to have come while this copy was under way.
static bool is_copied_again_changed(const struct source_check *check, const struct call *call)
{
    XXH128_hash_t hash;
    for (size_t i = 0; i < call->touch_count; i++) {
        const struct spool_touch *side = &call->event->touches[i];
        if (side->address < check->address + check->bytes && check->address < side->address + side->bytes)
            return hash_bytes(check, &hash) && !XXH128_isEqual(hash, check->hash);
    }
    return false;
}

void source_checks_before_call(const struct call *call)
{
    bool is_wait = check_count > 0 && may_wait(call);
    if (check_count == 0 || (!is_wait && call->event->operation != OP_COPY))
        return;
    spin_lock(&lock);
    for (size_t i = check_count; i-- > 0;) {
        if ((is_wait || is_copied_again_changed(&checks[i], call)) && !compare(&checks[i]))
            checks[i] = checks[--check_count];
    }
    spin_unlock(&lock);
}
