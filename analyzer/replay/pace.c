#include "analyzer/replay/pace.h"

#include "analyzer/model/calls.h"
#include "support/map.h"
#include "support/median.h"

enum {
    SAMPLE_BITS = 5,
    SAMPLES_IN_A_STRETCH = 1 << SAMPLE_BITS,
    MOST_STRETCHES = 2048,
    FEWEST_STRETCHES = 8,
    FEWEST_REPEATS = 8,   // of a place, for it to have typical times
    QUIET_ONE_IN = 4,     // the quickest stretches, which show what the host can do
    QUICKEST_ONE_IN = 20, // fewer may be chance
    AS_TYPICAL = 1024,    // the unit of a stretch's slowness
};

enum measure {
    COLLECTOR,
    CALLS,
    HOST_WORK,
    MEASURE_COUNT
};

struct sample {
    uint64_t place;
    int64_t times_ns[MEASURE_COUNT];
    int64_t typical_ns[MEASURE_COUNT]; // of its place; all 0 if that is rare
};

struct stretch {
    size_t number;
    int64_t slowness[MEASURE_COUNT];
};

typedef ARRAY(struct sample) sample_array;
typedef ARRAY(struct stretch) stretch_array;

static void set_typical_times(struct sample *samples, const id_array *positions, int64_t *scratch)
{
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        for (size_t i = 0; i < positions->count; i++)
            scratch[i] = samples[positions->items[i]].times_ns[measure];
        int64_t typical_ns = median_of(scratch, positions->count);
        array_each (position, positions)
            samples[*position].typical_ns[measure] = typical_ns;
    }
}

static void find_typical_times(sample_array *samples)
{
    ARRAY(id_array) places = {0};
    struct map numbers = {0};
    for (uint32_t i = 0; i < samples->count; i++) {
        uint32_t number = map_get(&numbers, samples->items[i].place);
        if (number == 0 || places.count == 0) {
            array_push(&places, (id_array){0});
            number = (uint32_t)places.count;
            map_put(&numbers, samples->items[i].place, number);
        }
        array_push(&places.items[number - 1], i);
    }
    int64_t *scratch = allocate(samples->count, sizeof *scratch);
    array_each (positions, &places) {
        if (positions->count >= FEWEST_REPEATS)
            set_typical_times(samples->items, positions, scratch);
        array_free(positions);
    }
    free(scratch);
    map_free(&numbers);
    array_free(&places);
}

static int64_t slowness_of(int64_t time_ns, int64_t typical_ns)
{
    const double most = 1000;
    return typical_ns > 0 ? (int64_t)(AS_TYPICAL * LESSER((double)time_ns / (double)typical_ns, most))
                          : AS_TYPICAL;
}

// The collector goes by the median, as some of its checks are made only now and then. The others go by their
// sums, so that the long calls count most. False if too few of the samples repeat.
static bool judge_stretch(const struct sample *samples, struct stretch *stretch)
{
    int64_t of_collector[SAMPLES_IN_A_STRETCH];
    size_t count = 0;
    struct sample sum = {0};
    for (const struct sample *sample = samples; sample < samples + SAMPLES_IN_A_STRETCH; sample++) {
        if (sample->typical_ns[COLLECTOR] == 0)
            continue;
        of_collector[count++] = slowness_of(sample->times_ns[COLLECTOR], sample->typical_ns[COLLECTOR]);
        for (enum measure measure = CALLS; measure < MEASURE_COUNT; measure++) {
            sum.times_ns[measure] += sample->times_ns[measure];
            sum.typical_ns[measure] += sample->typical_ns[measure];
        }
    }
    if (count < SAMPLES_IN_A_STRETCH / 2)
        return false;
    stretch->slowness[COLLECTOR] = median_of(of_collector, count);
    for (enum measure measure = CALLS; measure < MEASURE_COUNT; measure++)
        stretch->slowness[measure] = slowness_of(sum.times_ns[measure], sum.typical_ns[measure]);
    return true;
}

static int compare_collector_slowness(const void *left, const void *right)
{
    return COMPARE(((const struct stretch *)left)->slowness[COLLECTOR],
                   ((const struct stretch *)right)->slowness[COLLECTOR]);
}

// The stretches are sorted by the collector's slowness.
static struct stretch quiet_stretch(const stretch_array *stretches)
{
    struct stretch quiet = {0};
    size_t count = stretches->count / QUIET_ONE_IN;
    int64_t *values = allocate(count, sizeof *values);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        for (size_t i = 0; i < count; i++)
            values[i] = stretches->items[i].slowness[measure];
        quiet.slowness[measure] = median_of(values, count);
    }
    free(values);
    return quiet;
}

static struct stretch quickest_stretch(const stretch_array *stretches)
{
    struct stretch quickest = {0};
    int64_t *values = allocate(stretches->count, sizeof *values);
    for (enum measure measure = CALLS; measure < MEASURE_COUNT; measure++) {
        for (size_t i = 0; i < stretches->count; i++)
            values[i] = stretches->items[i].slowness[measure];
        quickest.slowness[measure] =
            value_of_rank(values, stretches->count, stretches->count / QUICKEST_ONE_IN);
    }
    free(values);
    return quickest;
}

static uint16_t speed_up(const struct stretch *stretch, const struct stretch *quiet, enum measure measure)
{
    if (stretch->slowness[measure] <= quiet->slowness[measure])
        return UNCHANGED_PACE;
    return (uint16_t)(UNCHANGED_PACE * quiet->slowness[measure] / stretch->slowness[measure]);
}

static void set_paces(struct pace *pace, stretch_array *stretches)
{
    array_sort(stretches, compare_collector_slowness);
    struct stretch quiet = quiet_stretch(stretches);
    struct stretch quickest = quickest_stretch(stretches);
    array_each (stretch, stretches) {
        uint16_t witnessed = speed_up(stretch, &quiet, COLLECTOR);
        pace->stretches[stretch->number] = (struct stretch_pace){
            .calls = GREATER(speed_up(stretch, &quiet, CALLS), witnessed),
            .host_work = GREATER(speed_up(stretch, &quiet, HOST_WORK), witnessed),
        };
        pace->at_quickest[stretch->number] = (struct stretch_pace){speed_up(stretch, &quickest, CALLS),
                                                                   speed_up(stretch, &quickest, HOST_WORK)};
    }
}

struct reading {
    pace_reader *read;
    const void *source;
};

// Spread over the stretch in a few rows, as a row holds whole rounds of a loop.
static uint32_t sampled_event(const struct pace *pace, size_t stretch, size_t sample)
{
    const size_t row = 8;
    size_t in_stretch = ((sample - sample % row) << (pace->stretch_bits - SAMPLE_BITS)) + sample % row;
    return (uint32_t)((stretch << pace->stretch_bits) + in_stretch);
}

static void measure_stretches(struct pace *pace, struct reading reading, size_t first, size_t end)
{
    sample_array samples = {0};
    for (size_t number = first; number < end; number++) {
        for (size_t i = 0; i < SAMPLES_IN_A_STRETCH; i++) {
            struct pace_sample read = reading.read(reading.source, sampled_event(pace, number, i));
            array_push(&samples, (struct sample){read.place, {read.collector_ns, read.own_ns, read.gap_ns}});
        }
    }
    find_typical_times(&samples);
    stretch_array stretches = {0};
    for (size_t i = 0; i < samples.count; i += SAMPLES_IN_A_STRETCH) {
        struct stretch stretch = {.number = first + i / SAMPLES_IN_A_STRETCH};
        if (judge_stretch(&samples.items[i], &stretch))
            array_push(&stretches, stretch);
    }
    if (stretches.count >= FEWEST_STRETCHES)
        set_paces(pace, &stretches);
    array_free(&stretches);
    array_free(&samples);
}

// Each process is measured against itself, as it may have had a machine of its own. The stretches in which
// one starts or ends stay as they are.
struct pace pace_measure(const struct recording *recording, pace_reader *read, const void *source)
{
    struct pace pace = {.stretch_bits = SAMPLE_BITS};
    while (recording->events.count >> pace.stretch_bits > MOST_STRETCHES)
        pace.stretch_bits++;
    size_t whole_count = recording->events.count >> pace.stretch_bits;
    pace.stretches = allocate(whole_count + 1, sizeof *pace.stretches);
    pace.at_quickest = allocate(whole_count + 1, sizeof *pace.at_quickest);
    for (size_t i = 0; i <= whole_count; i++)
        pace.stretches[i] = pace.at_quickest[i] = (struct stretch_pace){UNCHANGED_PACE, UNCHANGED_PACE};
    for (size_t first = 0, end = 1; first < whole_count; first = end++) {
        uint32_t process = event_process(recording, (uint32_t)((first + 1) << pace.stretch_bits) - 1);
        while (end < whole_count &&
               event_process(recording, (uint32_t)((end + 1) << pace.stretch_bits) - 1) == process)
            end++;
        measure_stretches(&pace, (struct reading){read, source}, first + 1, end);
    }
    return pace;
}

void pace_free(struct pace *pace)
{
    free(pace->stretches);
    free(pace->at_quickest);
}
