#include "report/html/html_timeline.h"

#include "analyzer/model/places.h"
#include "analyzer/timeline/timeline_slices.h"
#include "report/common/json_values.h"
#include "report/html/html_lanes.h"
#include "report/html/html_verdicts.h"

enum {
    FATE_BITS = 3
};

struct number_writer {
    FILE *out;
    uint32_t bits; // of which the lowest `bit_count` are not written yet
    int bit_count;
};

static void write_bits(struct number_writer *writer, unsigned bits, int count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    writer->bits = writer->bits << count | bits;
    writer->bit_count += count;
    while (writer->bit_count >= 6) {
        writer->bit_count -= 6;
        putc_unlocked(digits[writer->bits >> writer->bit_count & 0x3f], writer->out);
    }
}

static void write_number(struct number_writer *writer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        write_bits(writer, 0x80 | (number & 0x7f), 8);
    write_bits(writer, (unsigned)number, 8);
}

static struct number_writer begin_numbers(FILE *out, const char *name)
{
    fprintf(out, "<script type=\"application/octet-stream\" id=\"data-%s\">", name);
    return (struct number_writer){out};
}

// A browser's atob needs no "=" at the end.
static void end_numbers(struct number_writer *writer)
{
    write_bits(writer, 0, 5);
    fputs("</script>\n", writer->out);
}

// Returns the verdicts that they refer to.
static json_t *print_items(FILE *out, struct analysis *analysis, const struct timeline *timeline)
{
    struct html_verdicts verdicts = html_verdicts_begin(analysis);
    struct number_writer writer = begin_numbers(out, "items");
    array_each (item, &timeline->items) {
        bool is_work = timeline->labels.items[item->label].work != NULL;
        uint64_t verdict = is_work ? 0 : html_verdicts_find(&verdicts, item->event);
        write_number(&writer, item->label);
        write_number(&writer, verdict << FATE_BITS | item->fate);
        write_number(&writer, item->size);
    }
    end_numbers(&writer);
    return html_verdicts_end(&verdicts);
}

static void print_groups(FILE *out, const struct timeline *timeline)
{
    struct number_writer writer = begin_numbers(out, "groups");
    array_each (group, &timeline->analysis->groups) {
        id_array calls = timeline_calls_of_group(timeline, group);
        write_number(&writer, calls.count);
        for (size_t i = 0; i < calls.count; i++)
            write_number(&writer, calls.items[i] - (i > 0 ? calls.items[i - 1] : 0));
        array_free(&calls);
    }
    end_numbers(&writer);
}

static void write_lane(struct number_writer *writer, const slice_list *lane)
{
    struct timeline_slice last = {0};
    write_number(writer, lane->count);
    array_each (slice, lane) {
        int64_t step = (int64_t)slice->item - (int64_t)last.item;
        write_number(writer, (uint64_t)(slice->start_ns - last.start_ns));
        write_number(writer, (uint64_t)slice->duration_ns);
        write_number(writer, (uint64_t)slice->waiting_ns);
        write_number(writer, (uint64_t)(step >= 0 ? 2 * step : 1 - 2 * step));
        last = *slice;
    }
}

// Returns when the run ends by that clock.
static int64_t print_slices(FILE *out, const struct timeline *timeline, enum timeline_clock clock,
                            const char *name)
{
    struct timeline_slices slices;
    timeline_slices_make(&slices, timeline, clock);
    struct number_writer writer = begin_numbers(out, name);
    for (size_t lane = 0; lane < slices.lane_count; lane++)
        write_lane(&writer, &slices.of_lane[lane]);
    end_numbers(&writer);
    int64_t end_ns = slices.end_ns;
    timeline_slices_free(&slices);
    return end_ns;
}

static json_t *json_label(struct arena *arena, const struct recording *recording,
                          const struct timeline_label *label)
{
    static const char *const work_names[WORK_KIND_COUNT] = {"kernel", "upload", "download", "device copy",
                                                            "fill"};
    const struct work *work = label->work;
    const char *name = recording->names.items[work ? work->name : recording->events.items[label->event].name];
    if (work && (work->kind != WORK_KERNEL || name[0] == '\0'))
        name = work_names[work->kind];
    const char *short_name = label->category == CATEGORY_KERNEL ? short_function_name(arena, name) : name;
    return json_pack("{so so so si sb}", "name", json_text(name), "shortName", json_text(short_name), "place",
                     json_text(event_place(arena, recording, label->event)), "category", (int)label->category,
                     "isWork", work != NULL);
}

json_t *html_timeline_print(FILE *out, struct analysis *analysis, const struct timeline *timeline)
{
    static const char *const clock_names[TIMELINE_CLOCK_COUNT] = {"measured", "recorded", "predicted"};
    struct arena *arena = &analysis->arena;
    json_t *verdicts = print_items(out, analysis, timeline);
    print_groups(out, timeline);
    json_t *ends = json_object();
    for (enum timeline_clock clock = 0; clock < TIMELINE_CLOCK_COUNT; clock++) {
        int64_t end_ns = print_slices(out, timeline, clock, clock_names[clock]);
        json_object_set_new(ends, clock_names[clock], json_integer(end_ns));
    }
    json_t *labels = json_array();
    array_each (label, &timeline->labels)
        json_array_append_new(labels, json_label(arena, timeline->analysis->recording, label));
    return json_pack("{so so so so sI sI sI sI}", "lanes", html_lanes(arena, timeline), "verdicts", verdicts,
                     "labels", labels, "endsNs", ends, "itemCount", (json_int_t)timeline->items.count,
                     "shownCalls", (json_int_t)timeline->shown_calls, "allCalls",
                     (json_int_t)timeline->all_calls, "hiddenRanks", (json_int_t)timeline->hidden_ranks);
}
