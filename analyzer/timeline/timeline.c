#include "analyzer/timeline/timeline.h"

#include "analyzer/findings/spread.h"
#include "analyzer/model/calls.h"

enum {
    MOST_STRETCHES = 1 << 16,
    MOST_RANKS_ALL_SHOWN = 8,
};

// Some events in a row. The cut is chosen among these, as sorting all events by time would be slow.
struct stretch {
    uint64_t start_ns;
    size_t item_count;
};

static int compare_stretches(const void *left, const void *right)
{
    return COMPARE(((const struct stretch *)left)->start_ns, ((const struct stretch *)right)->start_ns);
}

// Of many ranks, the busiest, the least busy and one in between. The caller frees the array.
static bool *choose_processes(struct timeline *timeline)
{
    const struct recording *recording = timeline->analysis->recording;
    struct spread load = spread_of_load(timeline->analysis);
    bool has_many = load.rank_count > MOST_RANKS_ALL_SHOWN && timeline->analysis->other_rank_count == 0;
    bool *is_shown = allocate(recording->processes.count, sizeof *is_shown);
    for (uint32_t i = 0; i < recording->processes.count; i++) {
        const struct rank *rank = has_many ? rank_of_process(recording, i) : NULL;
        is_shown[i] = !rank || rank->number == load.most.rank || rank->number == load.median.rank ||
                      rank->number == load.least.rank;
        timeline->hidden_ranks += !is_shown[i];
    }
    timeline->hidden_ranks += timeline->analysis->other_rank_count;
    return is_shown;
}

static bool has_item(const struct recording *recording, const bool *is_shown, uint32_t index)
{
    const struct event *event = &recording->events.items[index];
    return (event_is_call(event) || operation_is_mpi(event->operation)) &&
           is_shown[event_process(recording, index)];
}

// The calls that start before the result have at most `most_items` items.
static uint64_t find_cut_ns(const struct recording *recording, const bool *is_shown, size_t most_items)
{
    size_t length = recording->events.count / MOST_STRETCHES + 1;
    ARRAY(struct stretch) stretches = {0};
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        if (i % length == 0)
            array_push(&stretches, (struct stretch){UINT64_MAX});
        struct stretch *stretch = array_last(&stretches);
        stretch->start_ns = LESSER(stretch->start_ns, event->start_ns);
        stretch->item_count += has_item(recording, is_shown, i) ? 1 + (size_t)event->work_count : 0;
    }
    array_sort(&stretches, compare_stretches);
    uint64_t cut_ns = UINT64_MAX;
    size_t item_count = 0;
    array_each (stretch, &stretches) {
        item_count += stretch->item_count;
        if (item_count > most_items)
            cut_ns = LESSER(cut_ns, stretch->start_ns);
    }
    array_free(&stretches);
    return cut_ns;
}

static enum timeline_category category_of_call(const struct event *event)
{
    switch (event->operation) {
    case OP_LAUNCH:
    case OP_GRAPH_LAUNCH:
        return CATEGORY_LAUNCH;
    case OP_COPY:
    case OP_MEMSET:
        return CATEGORY_COPY;
    case OP_ALLOCATE:
    case OP_FREE:
    case OP_STREAM_CREATE:
    case OP_STREAM_DESTROY:
    case OP_EVENT_CREATE:
    case OP_EVENT_DESTROY:
    case OP_CONTEXT_CREATE:
    case OP_CONTEXT_DESTROY:
    case OP_MODULE_LOAD:
    case OP_MODULE_UNLOAD:
        return CATEGORY_SET_UP;
    default:
        return event_is_explicit_wait(event) || operation_is_mpi(event->operation) ? CATEGORY_WAIT
                                                                                   : CATEGORY_OTHER;
    }
}

static enum timeline_fate fate_of(const struct change *change)
{
    if (change->flags & CHANGE_DROP)
        return change->flags & CHANGE_KEEP_WAIT ? FATE_REPLACED : FATE_REMOVED;
    if (change->flags & CHANGE_DEFER && change->target > change->event)
        return FATE_MOVED;
    return change->flags != 0 ? FATE_CHANGED : FATE_KEPT;
}

struct change timeline_change_at(const struct timeline *timeline, size_t *position, uint32_t event)
{
    struct change change = {.event = event};
    const change_selection *changes = &timeline->changes;
    for (; *position < changes->count && changes->items[*position]->event <= event; ++*position) {
        if (changes->items[*position]->event == event)
            change_combine(&change, changes->items[*position]);
    }
    return change;
}

static uint32_t find_label(struct timeline *timeline, struct map *numbers, uint32_t event,
                           const struct work *work)
{
    uint64_t work_key = work ? (uint64_t)(work->kind + 1) << 32 | work->name : 0;
    uint64_t key = hash_pair(analysis_path_number(timeline->analysis, event), work_key);
    uint32_t number = map_get(numbers, key);
    if (number != 0)
        return number - 1;
    struct timeline_label label = {event, work, category_of_call(analysis_event(timeline->analysis, event))};
    if (work)
        label.category = work->kind == WORK_KERNEL ? CATEGORY_KERNEL : CATEGORY_COPY;
    array_push(&timeline->labels, label);
    map_put(numbers, key, (uint32_t)timeline->labels.count);
    return (uint32_t)timeline->labels.count - 1;
}

static void add_call(struct timeline *timeline, struct map *label_numbers, const struct change *change)
{
    const struct recording *recording = timeline->analysis->recording;
    const struct event *event = &recording->events.items[change->event];
    struct timeline_item item = {
        .size = category_of_call(event) == CATEGORY_COPY ? event_bytes(recording, event) : 0,
        .event = change->event,
        .label = find_label(timeline, label_numbers, change->event, NULL),
        .fate = fate_of(change),
    };
    array_push(&timeline->items, item);
    for (size_t i = 0; i < event->work_count; i++) {
        const struct work *work = &recording->works.items[event->first_work + i];
        item.size = work->size;
        item.label = find_label(timeline, label_numbers, change->event, work);
        array_push(&timeline->items, item);
    }
    timeline->shown_calls++;
}

static void add_items(struct timeline *timeline, const bool *is_shown, uint64_t cut_ns)
{
    const struct recording *recording = timeline->analysis->recording;
    struct map label_numbers = {0};
    size_t position = 0;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        if (!has_item(recording, is_shown, i))
            continue;
        timeline->all_calls++;
        if (recording->events.items[i].start_ns >= cut_ns)
            continue;
        struct change change = timeline_change_at(timeline, &position, i);
        add_call(timeline, &label_numbers, &change);
    }
    map_free(&label_numbers);
}

// Threads and streams are counted through, the threads first.
static size_t owner_of(const struct timeline *timeline, const struct timeline_item *item)
{
    const struct recording *recording = timeline->analysis->recording;
    const struct event *event = &recording->events.items[item->event];
    return timeline->labels.items[item->label].work ? recording->threads.count + event->stream
                                                    : event->thread;
}

static void add_lanes(struct timeline *timeline)
{
    const struct recording *recording = timeline->analysis->recording;
    size_t count = recording->threads.count + recording->streams.count;
    struct owner {
        const struct timeline_item *example; // NULL if it needs no lane
        uint32_t lane;
    } *owners = allocate(count, sizeof *owners);
    array_each (item, &timeline->items)
        owners[owner_of(timeline, item)].example = item;
    for (size_t i = 0; i < count; i++) {
        if (!owners[i].example)
            continue;
        bool is_stream = i >= recording->threads.count;
        struct timeline_lane lane = {is_stream, (uint32_t)(is_stream ? i - recording->threads.count : i),
                                     event_process(recording, owners[i].example->event)};
        owners[i].lane = (uint32_t)timeline->lanes.count;
        array_push(&timeline->lanes, lane);
    }
    array_each (item, &timeline->items)
        item->lane = owners[owner_of(timeline, item)].lane;
    free(owners);
}

static int compare_changes(const void *left, const void *right)
{
    return COMPARE((*(const struct change *const *)left)->event,
                   (*(const struct change *const *)right)->event);
}

void timeline_make(struct timeline *timeline, const struct analysis *analysis, size_t most_items)
{
    *timeline = (struct timeline){.analysis = analysis};
    array_each (finding, &analysis->findings)
        change_selection_add(&timeline->changes, &finding->changes);
    array_sort(&timeline->changes, compare_changes);
    bool *is_shown = choose_processes(timeline);
    add_items(timeline, is_shown, find_cut_ns(analysis->recording, is_shown, most_items));
    free(is_shown);
    add_lanes(timeline);
}

void timeline_free(struct timeline *timeline)
{
    array_free(&timeline->lanes);
    array_free(&timeline->labels);
    array_free(&timeline->items);
    array_free(&timeline->changes);
}

static void add_if_shown(id_array *calls, const struct timeline *timeline, uint32_t event)
{
    size_t low = 0;
    size_t high = timeline->items.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (timeline->items.items[middle].event < event)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < timeline->items.count && timeline->items.items[low].event == event)
        array_push(calls, (uint32_t)low);
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void sort_without_repeats(id_array *ids)
{
    array_sort(ids, compare_ids);
    size_t kept = 0;
    array_each (id, ids) {
        if (kept == 0 || *id != ids->items[kept - 1])
            ids->items[kept++] = *id;
    }
    ids->count = kept;
}

id_array timeline_calls_of_group(const struct timeline *timeline, const struct finding_group *group)
{
    id_array calls = {0};
    for (size_t i = group->first; i < group->first + group->count; i++) {
        const struct finding *finding = &timeline->analysis->findings.items[i];
        array_each (change, &finding->changes)
            add_if_shown(&calls, timeline, change->event);
        for (size_t call = 0; finding->changes.count == 0 && call < finding->path->count; call++)
            add_if_shown(&calls, timeline, finding->path->events[call]);
    }
    sort_without_repeats(&calls);
    return calls;
}
