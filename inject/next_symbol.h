// NEXT(name) is the definition of a C library function that our interposer hides, with that function's type.
#pragma once

#include <stdatomic.h>

void *next_symbol_find(const char *name);

static inline void *next_symbol(_Atomic(void *) *cache, const char *name)
{
    void *symbol = atomic_load_explicit(cache, memory_order_relaxed);
    if (!symbol) {
        symbol = next_symbol_find(name);
        atomic_store_explicit(cache, symbol, memory_order_relaxed);
    }
    return symbol;
}

#define NEXT(name)                                       \
    (__extension__({                                     \
        static _Atomic(void *) cache;                    \
        (__typeof__(&(name)))next_symbol(&cache, #name); \
    }))
