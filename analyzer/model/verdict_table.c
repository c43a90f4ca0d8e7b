#include "analyzer/model/verdict_table.h"

#include <string.h>

#include "analyzer/model/calls.h"

void verdicts_init(struct verdicts *verdicts, const struct recording *recording)
{
    event_subset_init(&verdicts->may_wait, recording->events.count);
    event_subset_init(&verdicts->may_write, recording->events.count);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        bool may_write = event->operation == OP_COPY || event->operation == OP_MEMSET;
        if (may_write)
            event_subset_add(&verdicts->may_write, i);
        if (may_write || event_is_explicit_wait(event) || event_may_drain_device(event))
            event_subset_add(&verdicts->may_wait, i);
    }
    verdicts->wait_count = event_subset_finish(&verdicts->may_wait);
    verdicts->copy_count = event_subset_finish(&verdicts->may_write);
    verdicts->waits = allocate(verdicts->wait_count, sizeof *verdicts->waits);
    verdicts->copies = allocate(verdicts->copy_count, sizeof *verdicts->copies);
}

void verdicts_free(struct verdicts *verdicts)
{
    event_subset_free(&verdicts->may_wait);
    event_subset_free(&verdicts->may_write);
    free(verdicts->waits);
    free(verdicts->copies);
}

void verdicts_clear_waits(struct verdicts *verdicts)
{
    memset(verdicts->waits, 0, verdicts->wait_count * sizeof *verdicts->waits);
}

void verdicts_clear_copies(struct verdicts *verdicts)
{
    memset(verdicts->copies, 0, verdicts->copy_count * sizeof *verdicts->copies);
}
