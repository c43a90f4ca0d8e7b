// Items of one size, by 64-bit keys. Any thread may use them, but no signal handler.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct keyed_items {
    size_t item_bytes;
    size_t most_items;
    pthread_mutex_t lock;
    void *tree;
    size_t count;
};

#define KEYED_ITEMS(type, most)                         \
    {                                                   \
        sizeof(type), (most), PTHREAD_MUTEX_INITIALIZER \
    }

// These copy the item. They return false if it is absent, or if there is no room for it.
bool keyed_items_get(struct keyed_items *items, uint64_t key, void *item);
bool keyed_items_put(struct keyed_items *items, uint64_t key, const void *item);

void keyed_items_remove(struct keyed_items *items, uint64_t key);
