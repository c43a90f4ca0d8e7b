// The buffers that MPI may be using. Another process or a network card reaches them without a fault, and
// would fail on a guard.
#pragma once

#include "collector/spool/thread_state.h"

// The program's MPI_Init came through the collector, so its other calls do too.
void messages_start_following(void);

// `cause` completes "host memory was not watched, since".
void messages_lose_track(const char *cause);

bool messages_are_followed(void);

// NULL, or the first cause.
const char *messages_problem(void);

// Keeps guards off the buffer until its key is taken. Several may share a key, which is never 0.
void messages_add(uint64_t key, struct spool_touch buffer);
void messages_keep_for_good(uint64_t key);

// False if no buffer is left with this key.
bool messages_take(uint64_t key, struct spool_touch *buffer);

bool messages_are_in_flight(void);
bool messages_overlap(uintptr_t start, uintptr_t end);
