// A pinned buffer through which copies of pageable memory go, and which may still mirror the device's bytes
// afterwards.
//
// The program's own buffer is never pinned: if it were unmapped unseen, later copies would use the old pages.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fixer/base/driver.h"

enum {
    MOST_STAGED_BYTES = 16 << 20 // at a time
};

struct transfer {
    char *host;
    CUdeviceptr device;
    size_t bytes;
    CUstream stream;
    bool is_one_piece; // in its stream
};

// False if another thread has it. All below needs it taken.
bool staging_take(void);
void staging_give_back(void);

// Makes the buffer fit for copies of this size, of which the largest go in several turns.
bool staging_prepare(size_t bytes);

// These return when the bytes have arrived. A null `host` leaves a download in the buffer.
CUresult staging_upload(struct transfer transfer);
CUresult staging_download(struct transfer transfer);

// Declares that the last transfer's bytes are the device's for as long as the epoch is this one.
void staging_mirror_until_after(uint64_t epoch);

// False if the buffer does not mirror the range in this epoch.
bool mirror_read(struct transfer transfer, uint64_t epoch);
bool mirror_equals(struct transfer transfer, uint64_t epoch);

// Copies from the last transfer's bytes, whether or not they are still the device's.
void staging_read(struct transfer transfer);

// When the context has ended.
void staging_forget(void);
