#include "collector/mpi/keyed_items.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct node {
    uint64_t key;
    unsigned char item[];
};

static int compare_keys(const void *left_pointer, const void *right_pointer)
{
    const struct node *left = left_pointer;
    const struct node *right = right_pointer;
    return (left->key > right->key) - (left->key < right->key);
}

static struct node *find(struct keyed_items *items, uint64_t key)
{
    struct node **place = tfind(&(struct node){key}, &items->tree, compare_keys);
    return place ? *place : NULL;
}

static struct node *add(struct keyed_items *items, uint64_t key)
{
    struct node *node = items->count < items->most_items ? malloc(sizeof *node + items->item_bytes) : NULL;
    if (!node)
        return NULL;
    node->key = key;
    if (!tsearch(node, &items->tree, compare_keys)) {
        free(node);
        return NULL;
    }
    items->count++;
    return node;
}

bool keyed_items_get(struct keyed_items *items, uint64_t key, void *item)
{
    pthread_mutex_lock(&items->lock);
    const struct node *node = find(items, key);
    if (node)
        memcpy(item, node->item, items->item_bytes);
    pthread_mutex_unlock(&items->lock);
    return node != NULL;
}

bool keyed_items_put(struct keyed_items *items, uint64_t key, const void *item)
{
    pthread_mutex_lock(&items->lock);
    struct node *node = find(items, key);
    if (!node)
        node = add(items, key);
    if (node)
        memcpy(node->item, item, items->item_bytes);
    pthread_mutex_unlock(&items->lock);
    return node != NULL;
}

void keyed_items_remove(struct keyed_items *items, uint64_t key)
{
    pthread_mutex_lock(&items->lock);
    struct node *node = find(items, key);
    if (node) {
        tdelete(node, &items->tree, compare_keys);
        items->count--;
    }
    pthread_mutex_unlock(&items->lock);
    free(node);
}
