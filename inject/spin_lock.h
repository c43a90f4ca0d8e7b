// A lock that a fault handler can take. Its holder must not touch the program's memory, which may be guarded.
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

struct spin_lock {
    atomic_bool held;
};

static inline bool spin_try_lock(struct spin_lock *lock)
{
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void spin_lock(struct spin_lock *lock)
{
    while (!spin_try_lock(lock))
        sched_yield();
}

static inline void spin_unlock(struct spin_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
