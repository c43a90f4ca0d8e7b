// What copies through pageable memory would cost if their host buffers were pinned.
#pragma once

#include "analyzer/model/calls.h"
#include "analyzer/replay/replay.h"

// The time for these bytes to cross the link from or to pinned memory, or -1 if the recording does not say.
int64_t pinned_transfer_ns(const struct recording *recording, enum direction direction, uint64_t bytes);

// The time to pin a buffer and to release it again.
int64_t pinning_ns(const struct recording *recording, uint64_t bytes);

// The change to one copy, without that time.
struct change pinned_copy(const struct recording *recording, const struct timing *timing, uint32_t index);

// How many different bytes of the host these copies use.
uint64_t host_buffer_bytes(const struct recording *recording, const id_array *copies);

// Adds a change for each of these copies, and returns the bytes of their buffers in one process. Pinning
// costs more than many copies save, so it is charged to the first in each.
uint64_t pin_copies(const struct recording *recording, const struct timing *timing, const id_array *copies,
                    change_list *changes);
