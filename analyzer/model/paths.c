#include "analyzer/model/paths.h"

#include <ctype.h>

#include "analyzer/model/places.h"
#include "support/intent.h"
#include "support/map.h"
#include "support/path.h"

static uint64_t stack_key(const struct recording *recording, uint32_t stack)
{
    uint64_t key = 0;
    for (size_t depth = stack_first_shown(recording, stack); depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        uint64_t place = frame->line > 0 ? (uint64_t)frame->file << 32 | frame->line
                                         : hash_pair(frame->module, frame->offset);
        key = hash_pair(hash_pair(key, frame->function), place);
    }
    return key;
}

// A stack's key is a hash already.
static uint64_t path_key(const struct call_paths *paths, const struct event *event)
{
    return paths->stack_keys[event->stack] ^ ((uint64_t)event->name << 8 | event->operation);
}

uint32_t call_path_number(const struct call_paths *paths, const struct event *event)
{
    return map_get(&paths->numbers, path_key(paths, event)) - 1;
}

static bool stack_is_intended(const struct recording *recording, uint32_t stack)
{
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        if (stack_frame_at(recording, stack, depth)->flags & FRAME_INTENDED)
            return true;
    }
    return false;
}

static void count_events(struct call_paths *paths, const struct recording *recording)
{
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++)
        paths->stack_keys[stack] = stack_key(recording, stack);
    array_each (event, &recording->events) {
        uint32_t number = map_get(&paths->numbers, path_key(paths, event));
        if (number == 0 || number > paths->list.count) {
            array_push(&paths->list,
                       (struct call_path){event->stack, event->name, event->operation,
                                          .is_intended = stack_is_intended(recording, event->stack)});
            number = (uint32_t)paths->list.count;
            map_put(&paths->numbers, path_key(paths, event), number);
        }
        paths->list.items[number - 1].count++;
    }
}

static uint64_t *find_site_keys(const struct recording *recording)
{
    uint64_t *keys = allocate(recording->stacks.count, sizeof *keys);
    for (uint32_t stack = 0; stack < recording->stacks.count; stack++) {
        const struct frame *site = stack_site(recording, stack);
        keys[stack] = site ? frame_place_key(site) : 0;
    }
    return keys;
}

struct worded_line {
    uint64_t wording; // its function, its file and its code
    uint32_t line;
    uint32_t frame;
};

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const struct worded_line *left = left_pointer;
    const struct worded_line *right = right_pointer;
    return left->wording != right->wording ? COMPARE(left->wording, right->wording)
                                           : COMPARE(left->line, right->line);
}

// Lines that read alike in one function are told apart by their order.
static uint32_t *count_like_lines(const struct recording *recording)
{
    uint32_t *counts = allocate(recording->frames.count, sizeof *counts);
    ARRAY(struct worded_line) sorted = {0};
    array_each (frame, &recording->frames) {
        uint64_t wording = hash_pair((uint64_t)frame->function << 32 | frame->file,
                                     hash_of_code(recording->names.items[frame->source]));
        array_push(&sorted,
                   (struct worded_line){wording, frame->line, (uint32_t)(frame - recording->frames.items)});
    }
    array_sort(&sorted, compare_lines);
    for (size_t i = 1; i < sorted.count; i++) {
        const struct worded_line *line = &sorted.items[i];
        const struct worded_line *before = line - 1;
        if (line->wording == before->wording)
            counts[line->frame] = counts[before->frame] + (line->line > before->line);
    }
    array_free(&sorted);
    return counts;
}

void call_paths_find(struct call_paths *paths, const struct recording *recording)
{
    *paths = (struct call_paths){
        .stack_keys = allocate(recording->stacks.count, sizeof *paths->stack_keys),
        .sorted_events = allocate(recording->events.count, sizeof *paths->sorted_events),
        .site_keys = find_site_keys(recording),
        .like_lines = count_like_lines(recording),
    };
    count_events(paths, recording);
    size_t *next_slots = allocate(paths->list.count, sizeof *next_slots);
    size_t used = 0;
    for (size_t i = 0; i < paths->list.count; i++) {
        paths->list.items[i].events = paths->sorted_events + used;
        next_slots[i] = used;
        used += paths->list.items[i].count;
    }
    for (uint32_t i = 0; i < recording->events.count; i++)
        paths->sorted_events[next_slots[call_path_number(paths, &recording->events.items[i])]++] = i;
    free(next_slots);
}

void call_paths_free(struct call_paths *paths)
{
    array_free(&paths->list);
    map_free(&paths->numbers);
    free(paths->stack_keys);
    free(paths->sorted_events);
    free(paths->site_keys);
    free(paths->like_lines);
}

uint64_t hash_of_code(const char *line)
{
    uint64_t key = 0;
    for (const char *end = line + code_length(line); line < end; line++)
        key = isspace((unsigned char)*line) ? key : hash_pair(key, (unsigned char)*line);
    return key;
}

// Baselines hold identities. So a stack that has no line of the user's among its own frames is known by its
// innermost function, wherever it is shown.
static bool is_known_by_first_function(const struct recording *recording, uint32_t stack, size_t site)
{
    size_t own_count = stack_depth(recording, stack) - recording->stacks.items[stack].borrowed_count;
    return site < stack_depth(recording, stack) &&
           stack_frame_at(recording, stack, site)->flags & FRAME_SCRIPT &&
           (site >= own_count || !stack_frame_is_users(recording, stack, site));
}

uint64_t call_path_identity(const struct call_paths *paths, const struct recording *recording,
                            const struct call_path *path)
{
    const char *const *names = recording->names.items;
    uint64_t key = hash_string(names[path->name]);
    size_t site = stack_site_depth(recording, path->stack);
    if (is_known_by_first_function(recording, path->stack, site)) {
        size_t first = stack_first_shown(recording, path->stack);
        return hash_pair(key, hash_string(names[stack_frame_at(recording, path->stack, first)->function]));
    }
    for (size_t depth = site; depth < stack_depth(recording, path->stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, path->stack, depth);
        if (stack_frame_is_users(recording, path->stack, depth)) {
            key = hash_pair(key, hash_string(path_name(recording->files.items[frame->file].path)));
            key = hash_pair(key, hash_pair(hash_of_code(names[frame->source]),
                                           paths->like_lines[frame - recording->frames.items]));
        } else if (depth != site && !(frame->flags & FRAME_IN_EXECUTABLE && frame->file == 0)) {
            continue;
        }
        key = hash_pair(key, hash_string(names[frame->function]));
    }
    return key;
}

uint32_t call_path_event_after(const struct call_path *path, uint32_t event)
{
    size_t low = 0;
    size_t high = path->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (path->events[middle] <= event)
            low = middle + 1;
        else
            high = middle;
    }
    return low < path->count ? path->events[low] : NO_EVENT;
}
