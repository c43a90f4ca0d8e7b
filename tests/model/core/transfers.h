// Copies and fills, which block the host as CUDA documents, or where programs rely on it:
//
//     Copy                          Blocking call                      Asynchronous call
//     of 0 bytes                    returns at once                    returns at once
//     within the device             does not wait                      does not wait
//     from pageable memory          waits, then stages the bytes       stages the bytes
//     to pageable memory            waits until it is done             waits until it is done
//     from or to pinned memory      waits until it is done             does not wait
//
// A blocking fill waits until it is done if its memory is pinned or managed.
#pragma once

#include "work.h"

struct copy {
    void *destination;
    const void *source;
    size_t bytes;
    enum work_kind direction;
    CUstream stream;
    bool is_blocking;
};

enum work_kind transfer_direction(const void *destination, const void *source);
CUresult transfer_copy(struct copy copy);
CUresult transfer_fill(void *destination, unsigned char byte, size_t bytes, CUstream stream,
                       bool is_blocking);
