// Makes pages fault when the host touches them.
//
// Where the processor has protection keys, closed pages keep their permissions and get a key that no thread
// holds. That matters twice: the driver's pager checks a mapping's permissions when the GPU faults, so
// managed memory can be closed in no other way; and a thread can pass without a system call.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum protection {
    PROTECTION_OPEN,
    PROTECTION_READ_ONLY,
    PROTECTION_CLOSED,
};

void protection_init(bool may_use_keys);
bool protection_has_keys(void);
bool protection_is_our_key(int key);

// Fails if the pages are not mapped, or the process has too many mappings.
bool protection_set(uintptr_t start, uintptr_t end, enum protection protection);

// With keys, lets the calling thread through closed pages, or stops it again. Without keys, does nothing.
void protection_let_pass(bool passing);
