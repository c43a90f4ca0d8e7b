#include "collector/guard/host_pages.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/guard/guard_policy.h"
#include "collector/guard/host_events.h"
#include "collector/spool/thread_state.h"

enum {
    LEAST_PAGES = 4,
    REMEMBERED_RANGES = 8,
    LARGEST_STACK_GUARD_BYTES = 64 << 10,
};

static atomic_uint mapping_epoch = 1;

void host_pages_forget(void)
{
    mapping_epoch++;
}

// glibc gives a large allocation a mapping of its own, with a two-word header at its start: 0, then the
// mapping's size with bit 1 set. The first and last pages then hold nothing else.
static bool has_own_mapping(uintptr_t address, uintptr_t bytes)
{
    const uintptr_t header_bytes = 2 * sizeof(size_t);
    const size_t is_mapped_bit = 2;
    if (address - page_floor(address) != header_bytes)
        return false;
    const size_t *header = (const size_t *)page_floor(address);
    size_t mapping_bytes = header[1] ^ is_mapped_bit;
    return header[0] == 0 && page_floor(mapping_bytes) == mapping_bytes &&
           mapping_bytes >= header_bytes + bytes;
}

struct mapping {
    uintptr_t start;
    uintptr_t end;
    char rights[5];
    bool is_stack;
};

// A thread's stack has no name in the list, but lies right above a small mapping without rights.
static bool parse_mapping(const char *line, struct mapping *mapping)
{
    struct mapping below = *mapping;
    char *rest;
    mapping->start = strtoul(line, &rest, 16);
    if (*rest != '-')
        return false;
    mapping->end = strtoul(rest + 1, &rest, 16);
    snprintf(mapping->rights, sizeof mapping->rights, "%.4s", *rest ? rest + 1 : "");
    bool above_guard = below.end == mapping->start && strcmp(below.rights, "---p") == 0 &&
                       below.end - below.start <= LARGEST_STACK_GUARD_BYTES;
    mapping->is_stack = above_guard || strstr(rest, "[stack") != NULL;
    return true;
}

// The stretch of mappings around the pages that all have these rights, with no hole and no stack among them.
// Empty if it does not cover the pages.
static struct page_range mapped_as(struct page_range pages, const char *rights)
{
    struct page_range stretch = {0, 0};
    FILE *list = fopen("/proc/self/maps", "re");
    if (!list)
        return stretch;
    struct mapping mapping = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (stretch.end < pages.end && getline(&line, &capacity, list) > 0 && parse_mapping(line, &mapping)) {
        if (mapping.end <= pages.start)
            continue;
        uintptr_t wanted = stretch.end != 0 ? stretch.end : pages.start;
        if (mapping.start > wanted || mapping.is_stack || strcmp(mapping.rights, rights) != 0)
            break;
        stretch = (struct page_range){stretch.end != 0 ? stretch.start : mapping.start, mapping.end};
    }
    free(line);
    fclose(list);
    return stretch.end >= pages.end ? stretch : (struct page_range){0, 0};
}

bool host_pages_are_shared(uintptr_t address)
{
    return mapped_as((struct page_range){address, address + 1}, "rw-s").end != 0;
}

// Without an answer, all that lies above this frame may be.
static uintptr_t find_stack_end(void)
{
    pthread_attr_t attributes;
    void *start;
    size_t bytes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return UINTPTR_MAX;
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)start + bytes;
}

bool host_pages_are_on_own_stack(uintptr_t address)
{
    static THREAD_LOCAL uintptr_t stack_end;
    if (address < (uintptr_t)__builtin_frame_address(0))
        return false;
    if (stack_end == 0)
        stack_end = find_stack_end();
    return address < stack_end;
}

// Our own guards may be what hides a mapping's rights.
static struct page_range look_up_plain(struct page_range pages)
{
    struct page_range stretch = mapped_as(pages, "rw-p");
    if (stretch.end != 0)
        return stretch;
    uint64_t lifts = guard_lift_count();
    host_events_access_for_call(pages.start, pages.end - pages.start,
                                TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
    return guard_lift_count() != lifts ? mapped_as(pages, "rw-p") : stretch;
}

// With thousands of mappings, reading the list takes milliseconds. It may have a tenth of the run's time.
static bool look_up_within_budget(struct page_range pages, struct page_range *stretch)
{
    const uint64_t free_ns = 200000000;
    static THREAD_LOCAL uint64_t paid_until_ns;
    uint64_t start_ns = clock_now_ns();
    if (paid_until_ns > start_ns + 10 * free_ns)
        return false;
    *stretch = look_up_plain(pages);
    paid_until_ns = (paid_until_ns > start_ns ? paid_until_ns : start_ns) + 10 * (clock_now_ns() - start_ns);
    return true;
}

static bool holds(struct page_range outer, uintptr_t start, uintptr_t end)
{
    return outer.start <= start && end <= outer.end;
}

// Answers are kept for each thread, so they were all given while its stack stood.

static bool is_plain_memory(struct page_range pages)
{
    static THREAD_LOCAL struct {
        struct page_range pages;
        unsigned epoch;
        bool is_plain;
    } answers[REMEMBERED_RANGES];
    static THREAD_LOCAL unsigned next_answer;
    unsigned epoch = mapping_epoch;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        if (answers[i].epoch == epoch && holds(answers[i].pages, pages.start, pages.end))
            return answers[i].is_plain;
    }
    struct page_range stretch;
    if (!look_up_within_budget(pages, &stretch))
        return false;
    size_t slot = next_answer++ % COUNT_OF(answers);
    answers[slot].epoch = epoch;
    answers[slot].is_plain = stretch.end != 0;
    answers[slot].pages = answers[slot].is_plain ? stretch : pages;
    return answers[slot].is_plain;
}

struct page_range host_pages_guardable(uintptr_t address, uintptr_t bytes)
{
    const struct page_range none = {0, 0};
    if (bytes < LEAST_PAGES * collector.page_bytes || !guard_policy_allows_pageable())
        return none;
    if (has_own_mapping(address, bytes))
        return (struct page_range){page_floor(address), page_ceiling(address + bytes)};
    struct page_range inside = {page_ceiling(address), page_floor(address + bytes)};
    return is_plain_memory(inside) ? inside : none;
}
