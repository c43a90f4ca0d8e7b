#include "collector/guard/messages.h"

#include "inject/spin_lock.h"

enum {
    MOST_IN_FLIGHT = 4096,
    KEY_FOR_GOOD = 0,
};

static struct spin_lock lock;
static struct {
    uint64_t key;
    struct spool_touch buffer;
} in_flight[MOST_IN_FLIGHT];
static atomic_size_t count;
static atomic_bool has_started;
static _Atomic(const char *) problem;

void messages_start_following(void)
{
    has_started = true;
}

void messages_lose_track(const char *cause)
{
    const char *none = NULL;
    atomic_compare_exchange_strong(&problem, &none, cause);
}

bool messages_are_followed(void)
{
    return has_started && !problem;
}

const char *messages_problem(void)
{
    return problem;
}

void messages_add(uint64_t key, struct spool_touch buffer)
{
    spin_lock(&lock);
    if (count < MOST_IN_FLIGHT) {
        in_flight[count].key = key;
        in_flight[count].buffer = buffer;
        count++;
    } else {
        messages_lose_track("MPI had more than 4,096 buffers at once");
    }
    spin_unlock(&lock);
}

static bool is_kept(struct spool_touch buffer)
{
    for (size_t i = 0; i < count; i++) {
        if (in_flight[i].key == KEY_FOR_GOOD && in_flight[i].buffer.address == buffer.address &&
            in_flight[i].buffer.bytes >= buffer.bytes)
            return true;
    }
    return false;
}

void messages_keep_for_good(uint64_t key)
{
    spin_lock(&lock);
    for (size_t i = count; i-- > 0;) {
        if (in_flight[i].key == key && is_kept(in_flight[i].buffer))
            in_flight[i] = in_flight[--count];
        else if (in_flight[i].key == key)
            in_flight[i].key = KEY_FOR_GOOD;
    }
    spin_unlock(&lock);
}

bool messages_take(uint64_t key, struct spool_touch *buffer)
{
    spin_lock(&lock);
    size_t index = 0;
    while (index < count && in_flight[index].key != key)
        index++;
    bool is_found = index < count;
    if (is_found) {
        *buffer = in_flight[index].buffer;
        in_flight[index] = in_flight[--count];
    }
    spin_unlock(&lock);
    return is_found;
}

bool messages_are_in_flight(void)
{
    return count > 0;
}

bool messages_overlap(uintptr_t start, uintptr_t end)
{
    bool overlaps = false;
    if (count == 0)
        return false;
    spin_lock(&lock);
    for (size_t i = 0; i < count && !overlaps; i++) {
        const struct spool_touch *buffer = &in_flight[i].buffer;
        overlaps = buffer->address < end && buffer->address + buffer->bytes > start;
    }
    spin_unlock(&lock);
    return overlaps;
}
