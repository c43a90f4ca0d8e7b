// The table of allocations that may be kept when the program frees them. A thread takes a block by changing
// its state, so there is no lock.
#pragma once

#include "fixer/base/plan.h"

enum block_kind {
    BLOCK_DEVICE,
    BLOCK_PITCHED,
    BLOCK_PINNED,
    BLOCK_MANAGED,
};

enum block_state {
    BLOCK_EMPTY,
    BLOCK_TAKEN, // by a thread, for the length of its call
    BLOCK_LIVE,
    BLOCK_KEPT,
};

struct block_request {
    enum block_kind kind;
    uint64_t flags; // all else that has to match, such as a row's width
    size_t rows;    // of a pitched block
    size_t bytes;   // of any other
};

struct block {
    _Atomic(enum block_state) state;
    _Atomic(enum block_kind) kind;
    _Atomic uint64_t flags;
    _Atomic uintptr_t address;
    _Atomic size_t capacity_bytes;
    _Atomic size_t bytes; // that the program asked for
    _Atomic size_t pitch_bytes;
    _Atomic uint64_t kept_order;
    atomic_bool is_spoilt; // it is no longer like a new one, and will not be kept
    struct site *site;
};

// These return a taken block, or NULL.
struct block *blocks_take_empty(void);
struct block *blocks_take_fitting(const struct block_request *request);
struct block *blocks_take_oldest_kept(void);
struct block *blocks_take_at(uintptr_t address, enum block_state state);

void block_put_back(struct block *block, enum block_state state);

size_t blocks_kept_bytes(void);
size_t blocks_kept_device_bytes(void);
size_t blocks_most_releasable_bytes(void); // a small block may be all that holds a granule
bool blocks_are_crowded(void);

// The block that holds the address, in any state, or NULL. It is not taken.
const struct block *blocks_find(uintptr_t address);

// For the block that holds the address, if any, and for all pinned and managed ones.
void blocks_spoil_at(uintptr_t address);
void blocks_spoil_on_host(void);

// When the context has ended.
void blocks_forget(void);
