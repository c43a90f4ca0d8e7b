#include "collector/evidence/content.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/evidence/address_map.h"
#include "collector/evidence/constant_memory.h"
#include "collector/evidence/device_check.h"
#include "collector/evidence/wide_hash.h"

enum {
    SAMPLE_COUNT = 32,
    SAMPLE_BYTES = 32,
    REMEMBERED_RANGES = 16381,
    ANY_SAMPLE = 0, // the bytes could not be sampled
};

// The last transfer to or from a range of device memory. Threads may race here: at worst, a check is skipped
// or made in vain.
static struct last_transfer {
    atomic_uint_fast64_t range;
    atomic_uint_fast64_t sample;
} last_transfers[REMEMBERED_RANGES];

// The last upload from a range of host memory. The same holds here.
static struct last_upload {
    struct last_transfer transfer;
    atomic_uint correlation;
    struct uploaded_hash hash;
} last_uploads[REMEMBERED_RANGES];

// The calling thread's copy, between the checks before and after it.
static THREAD_LOCAL struct {
    struct content_job *device_job;
    uint64_t destination_sample;
    uint64_t destination_hash[2];
    bool checks_download;
    bool hashed_destination;
} open_copy;

enum place {
    ON_HOST,
    ON_DEVICE,
    ELSEWHERE, // where a look would move it or cannot be taken: managed memory, arrays, other contexts
};

static enum place place_of(const struct call *call, const struct spool_touch *side)
{
    struct allocation allocation;
    if (side->flags & TOUCH_PAGEABLE)
        return ON_HOST;
    if (!address_map_find(side->address, &allocation) || side->bytes > allocation.end - side->address)
        return ELSEWHERE;
    if (allocation.kind == MEMORY_PINNED || allocation.kind == MEMORY_REGISTERED)
        return ON_HOST;
    bool is_linear = allocation.kind == MEMORY_DEVICE || allocation.kind == MEMORY_SYMBOL;
    return is_linear && allocation.context == call->event->context ? ON_DEVICE : ELSEWHERE;
}

static bool is_sampled_whole(const struct spool_touch *side)
{
    return side->bytes <= (uint64_t)SAMPLE_COUNT * SAMPLE_BYTES;
}

// Of rows with gaps, only the first is sampled: the gaps may not even be mapped.
static uint64_t sample(const struct spool_touch *side)
{
    const unsigned char *data = (const unsigned char *)side->address;
    uint64_t bytes = side->row_bytes ? side->row_bytes : side->bytes;
    if (bytes <= (uint64_t)SAMPLE_COUNT * SAMPLE_BYTES)
        return XXH3_64bits(data, bytes) | 1;
    uint64_t hash = 0;
    for (uint64_t i = 0; i < SAMPLE_COUNT; i++)
        hash =
            XXH3_64bits_withSeed(data + (bytes - SAMPLE_BYTES) * i / (SAMPLE_COUNT - 1), SAMPLE_BYTES, hash);
    return hash | 1;
}

static uint64_t range_key(const struct spool_touch *side)
{
    return XXH3_64bits_withSeed(&side->address, sizeof side->address, side->bytes);
}

// Remembers a transfer, and tells whether it is like the last one.
static bool replace_transfer(struct last_transfer *last, uint64_t range, uint64_t sampled)
{
    uint64_t last_sample = atomic_exchange(&last->sample, sampled);
    bool same_range = atomic_exchange(&last->range, range) == range;
    return same_range && (last_sample == sampled || last_sample == ANY_SAMPLE || sampled == ANY_SAMPLE);
}

static bool repeats_last_transfer(const struct spool_touch *device_side, uint64_t sampled)
{
    uint64_t range = range_key(device_side);
    return replace_transfer(&last_transfers[range % REMEMBERED_RANGES], range, sampled);
}

// The bytes are hashed where they arrive: on the host, that would cost as much as the upload.
static void ask_about_source(const struct call *call, uint64_t sampled, struct content_questions *questions)
{
    const struct spool_touch *destination = &call->event->touches[0];
    struct backoff *backoff = &path_history_of(call->event->stack_key)->source;
    uint64_t range = range_key(destination + 1);
    struct last_upload *last = &last_uploads[range % REMEMBERED_RANGES];
    struct allocation allocation;
    questions->last_hash = &last->hash;
    questions->last_correlation = atomic_exchange(&last->correlation, call->event->correlation);
    if (replace_transfer(&last->transfer, range, sampled) &&
        address_map_find(destination->address, &allocation) &&
        allocation.correlation > questions->last_correlation && allocation.kind == MEMORY_DEVICE &&
        backoff_should_check(backoff))
        questions->source = backoff;
}

static void before_copy_to_device(struct call *call, enum place source_place)
{
    const struct spool_touch *destination = &call->event->touches[0];
    struct backoff *backoff = &path_history_of(call->event->stack_key)->content;
    uint64_t sampled = source_place == ON_HOST ? sample(destination + 1) : ANY_SAMPLE;
    struct content_questions questions = {0};
    if (!repeats_last_transfer(destination, sampled))
        call->event->flags |= EVENT_CONTENT_CHANGED;
    else if (backoff_should_check(backoff))
        questions.destination = backoff;
    else
        call->event->touches[0].flags |= TOUCH_SKIPPED;
    if (source_place == ON_HOST)
        ask_about_source(call, sampled, &questions);
    if (questions.destination || questions.source)
        open_copy.device_job = device_check_before(call, &questions);
}

static bool download_ends_in_call(const struct call *call)
{
    return call->event->flags & EVENT_BLOCKING || call->event->touches[0].flags & TOUCH_PAGEABLE;
}

static void hash_whole(const struct spool_touch *side, uint64_t hash[2])
{
    const void *data = (const void *)side->address;
    XXH128_hash_t whole =
        wide_hash_is_available() ? wide_hash(data, side->bytes) : XXH3_128bits(data, side->bytes);
    hash[0] = whole.low64;
    hash[1] = whole.high64;
}

static void before_download(struct call *call)
{
    const struct spool_touch *destination = &call->event->touches[0];
    struct path_history *history = path_history_of(call->event->stack_key);
    if (!download_ends_in_call(call) || destination->flags & TOUCH_SPARSE) {
        repeats_last_transfer(destination + 1, ANY_SAMPLE);
        return;
    }
    open_copy.checks_download = true;
    open_copy.destination_sample = sample(destination);
    open_copy.hashed_destination = is_sampled_whole(destination) ||
                                   (repeats_last_transfer(destination + 1, open_copy.destination_sample) &&
                                    !history->download_looked_new && backoff_should_check(&history->content));
    if (open_copy.hashed_destination)
        hash_whole(destination, open_copy.destination_hash);
}

static void after_download(struct call *call)
{
    const struct spool_touch *destination = &call->event->touches[0];
    struct path_history *history = path_history_of(call->event->stack_key);
    uint64_t sampled = sample(destination);
    bool same = sampled == open_copy.destination_sample;
    repeats_last_transfer(destination + 1, sampled);
    history->download_looked_new = !same && history->has_downloaded;
    history->has_downloaded = true;
    if (same && !open_copy.hashed_destination)
        return;
    if (same) {
        uint64_t hash[2];
        hash_whole(destination, hash);
        same = hash[0] == open_copy.destination_hash[0] && hash[1] == open_copy.destination_hash[1];
        backoff_report(&history->content, !same);
    }
    call->event->flags |= same ? EVENT_CONTENT_SAME : EVENT_CONTENT_CHANGED;
}

// An asynchronous copy may read pinned memory only later.
static bool repeats_constant(const struct call *call)
{
    const struct spool_touch *sides = call->event->touches;
    struct allocation allocation;
    uint64_t hash[2];
    if (!(call->event->flags & EVENT_BLOCKING || sides[1].flags & TOUCH_PAGEABLE) ||
        (sides[0].flags | sides[1].flags) & TOUCH_SPARSE ||
        !address_map_find(sides[0].address, &allocation) || !(allocation.marks & MARK_CONSTANT))
        return false;
    hash_whole(&sides[1], hash);
    return constant_memory_holds(&sides[0], hash);
}

void content_before_copy(struct call *call)
{
    const struct spool_touch *destination = &call->event->touches[0];
    const uint64_t first_page_end = collector.page_bytes; // the driver rejects a null pointer, and so must we
    if (call->touch_count != 2 || destination->bytes == 0 || destination[0].address < first_page_end ||
        destination[1].address < first_page_end)
        return;
    enum place to = place_of(call, destination);
    enum place from = place_of(call, destination + 1);
    if (to == ON_DEVICE && from == ON_HOST && repeats_constant(call))
        call->event->flags |= EVENT_CONTENT_SAME;
    else if (to == ON_DEVICE)
        before_copy_to_device(call, from);
    else if (to == ON_HOST && from == ON_DEVICE)
        before_download(call);
}

void content_after_copy(struct call *call)
{
    if (open_copy.device_job)
        device_check_after(call, open_copy.device_job);
    if (open_copy.checks_download && !(call->event->flags & EVENT_FAILED))
        after_download(call);
    open_copy.device_job = NULL;
    open_copy.checks_download = false;
}
