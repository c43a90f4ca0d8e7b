// The memory that both the host and kernels can reach, and whether kernels may know where it is.
//
// A kernel that has once been given such an address can store it, and any later kernel can load it. So from
// then on the memory has *escaped*, whenever there is any: a new buffer may get an old one's address.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum memory_side {
    SIDE_PAGEABLE,
    SIDE_DEVICE,
    SIDE_BOTH, // pinned or managed, or unknown
};

// As the driver tells it.
enum memory_side memory_side_of(uintptr_t address);

void host_memory_add(uintptr_t address, size_t bytes);
void host_memory_remove(uintptr_t address);
bool host_memory_overlaps(uintptr_t address, size_t bytes);

// When the context ends.
void host_memory_forget(void);

// For a call that may hand the device any address.
void host_memory_let_escape(void);

// For memory that is not followed, such as a managed variable.
void host_memory_lose_track(void);

bool host_memory_has_escaped(void);

// Whether there is any that could still escape.
bool host_memory_is_hidden(void);

// For bytes that the device is given, at any alignment.
void host_memory_search(const void *start, size_t bytes);
