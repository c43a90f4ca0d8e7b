#include "analyzer/replay/rank_clocks.h"

#include "support/median.h"

enum {
    SAMPLES_IN_A_STRETCH = 64,
    MOST_SWEEPS = 4, // a rank may talk only to ranks that come after it
};

// What the ranks that are aligned so far did at a meeting.
struct aligned_calls {
    int64_t last_arrival_ns;
    int64_t first_end_ns;
    int64_t first_duration_ns; // of the call that ended then
    bool has_arrival;
    bool has_end;
};

struct bound {
    int64_t offset_ns;
    int64_t weight_ns; // the time of the calls that end right on an arrival if the bound is the truth
    bool is_known;
};

struct stretch {
    int64_t exact_ns[SAMPLES_IN_A_STRETCH];
    size_t exact_count;
    size_t sample_count;
    struct bound lowest;
    struct bound highest;
};

struct alignment {
    const struct recording *recording;
    const struct meetings *meetings;
    struct aligned_calls *aligned; // for each meeting
    int64_t *offsets_ns;
};

static void tighten(struct bound *bound, int64_t offset_ns, int64_t weight_ns, bool is_lower)
{
    if (!bound->is_known || (offset_ns > bound->offset_ns) == is_lower)
        bound->offset_ns = offset_ns;
    bound->weight_ns += weight_ns;
    bound->is_known = true;
}

static void add_sample(const struct alignment *alignment, uint32_t tie, struct stretch *stretch)
{
    const struct aligned_calls *others = &alignment->aligned[alignment->meetings->of_ties[tie]];
    struct tied_period call = tied_period_of(alignment->recording, tie);
    unsigned roles = alignment->recording->ties.items[tie].roles;
    bool is_after = roles & TIE_NEEDS && others->has_arrival;
    bool is_before = roles & TIE_ARRIVES && others->has_end;
    if (is_after && is_before)
        stretch->exact_ns[stretch->exact_count++] = others->first_end_ns - call.end_ns;
    else if (is_after)
        tighten(&stretch->lowest, others->last_arrival_ns - call.end_ns, call.duration_ns, true);
    else if (is_before)
        tighten(&stretch->highest, others->first_end_ns - call.start_ns, others->first_duration_ns, false);
    stretch->sample_count += is_after || is_before;
}

static int64_t offset_of(struct stretch *stretch)
{
    if (stretch->exact_count > 0)
        return median_of(stretch->exact_ns, stretch->exact_count);
    bool takes_lowest = !stretch->highest.is_known ||
                        (stretch->lowest.is_known && stretch->lowest.weight_ns > stretch->highest.weight_ns);
    return takes_lowest ? stretch->lowest.offset_ns : stretch->highest.offset_ns;
}

// False if it has not met any rank that is aligned.
static bool find_offsets(struct alignment *alignment, const struct job_member *member)
{
    int64_t offset_ns = 0;
    bool is_known = false;
    for (uint32_t first = member->first_tie, end = first; first < member->end_tie; first = end) {
        struct stretch stretch = {0};
        while (end < member->end_tie && stretch.sample_count < SAMPLES_IN_A_STRETCH)
            add_sample(alignment, end++, &stretch);
        // A few at the end say less than the whole stretch before them.
        if (stretch.sample_count > (is_known ? SAMPLES_IN_A_STRETCH / 4 : 0))
            offset_ns = offset_of(&stretch);
        is_known |= stretch.sample_count > 0;
        for (uint32_t tie = first; tie < end; tie++)
            alignment->offsets_ns[tie] = offset_ns;
    }
    return is_known;
}

static void add_aligned_call(struct alignment *alignment, uint32_t tie)
{
    struct aligned_calls *calls = &alignment->aligned[alignment->meetings->of_ties[tie]];
    struct tied_period call = tied_period_of(alignment->recording, tie);
    unsigned roles = alignment->recording->ties.items[tie].roles;
    int64_t start_ns = call.start_ns + alignment->offsets_ns[tie];
    int64_t end_ns = start_ns + call.duration_ns;
    if (roles & TIE_ARRIVES && (!calls->has_arrival || start_ns > calls->last_arrival_ns)) {
        calls->last_arrival_ns = start_ns;
        calls->has_arrival = true;
    }
    if (roles & TIE_NEEDS && (!calls->has_end || end_ns < calls->first_end_ns)) {
        calls->first_end_ns = end_ns;
        calls->first_duration_ns = call.duration_ns;
        calls->has_end = true;
    }
}

static bool align_member(struct alignment *alignment, const struct job_member *member)
{
    const struct meetings *meetings = alignment->meetings;
    uint32_t first_clock = meetings->members[meetings->jobs.items[member->job].first_process].clock;
    if (member->clock != first_clock && !find_offsets(alignment, member))
        return false;
    for (uint32_t tie = member->first_tie; tie < member->end_tie; tie++) {
        if (meetings->of_ties[tie] != NO_MEETING)
            add_aligned_call(alignment, tie);
    }
    return true;
}

int64_t *rank_clocks_align(const struct recording *recording, const struct meetings *meetings)
{
    struct alignment alignment = {recording, meetings, allocate(meetings->count, sizeof *alignment.aligned),
                                  allocate(recording->ties.count, sizeof *alignment.offsets_ns)};
    bool *is_aligned = allocate(recording->processes.count, sizeof *is_aligned);
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        for (size_t i = 0; i < recording->processes.count; i++) {
            if (meetings->members[i].job != 0 && !is_aligned[i])
                is_aligned[i] = align_member(&alignment, &meetings->members[i]);
        }
    }
    free(is_aligned);
    free(alignment.aligned);
    return alignment.offsets_ns;
}
