// Small programs, chosen by name, that run on the stand-in driver and on a real one. Each exits with 0 if it
// saw what it would without a collector. tests/gpu/common.h explains the comments that start with "//!".
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cuda.h>

#define REQUIRE(condition) require(condition, __FILE__, __LINE__)

#define SCENARIO(name)                                          \
    static void name(void);                                     \
    __attribute__((constructor)) static void offer_##name(void) \
    {                                                           \
        offer_scenario(#name, name);                            \
    }                                                           \
    static void name(void)

enum {
    WORDS = 1 << 18,
    BYTES = WORDS * sizeof(unsigned),
    ROUNDS = 4,
};

extern CUcontext context;
extern CUdeviceptr on_device; // these two have BYTES each
extern unsigned *pinned;
extern volatile unsigned sink;
extern char **program_arguments;

void offer_scenario(const char *name, void (*run)(void));

static inline void require(bool condition, const char *file, int line)
{
    if (!condition) {
        fprintf(stderr, "%s:%d: the requirement failed\n", file, line);
        _exit(1);
    }
}

// Makes the context, the kernel and the two buffers.
void start_device(void);

CUdeviceptr new_buffer(void);
void launch_store(CUdeviceptr address, size_t value);
void download(void *buffer);

// Has a kernel store the value in `pinned[0]`, and waits.
void guard_pinned(unsigned value);

// The condition of a long loop. On a real driver it ends after a second, though not before 100 rounds.
bool goes_on(unsigned round, unsigned rounds);

// A page that nobody may touch.
volatile char *forbidden_page(void);
