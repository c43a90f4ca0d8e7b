// The wait is needed as the program stands. What could change is that it fetches a number at every step at
// all.
#include "analyzer/findings/detectors/detectors.h"
#include "support/text.h"

enum {
    LARGEST_READBACK_BYTES = 256,
    LEAST_READBACKS = 16,
    STEPS_PER_CHECK = 10,
    SPARED_TRIALS = 4, // for detectors that need a replay to find anything
};

static bool is_small_download(const struct analysis *analysis, uint32_t index)
{
    const struct event *event = analysis_event(analysis, index);
    return event_took_effect(event) && copy_direction(analysis->recording, event) == DIRECTION_DOWNLOAD &&
           event_bytes(analysis->recording, event) <= LARGEST_READBACK_BYTES &&
           analysis_copy(analysis, index)->state != VERDICT_NEEDLESS;
}

// The wait that completes an asynchronous download comes right after it.
static uint32_t wait_after(const struct analysis *analysis, uint32_t download)
{
    uint32_t next = next_on_thread(analysis, download);
    while (next != NO_EVENT && (analysis_event(analysis, next)->operation == OP_ERROR_QUERY ||
                                analysis_event(analysis, next)->operation == OP_EVENT_RECORD))
        next = next_on_thread(analysis, next);
    bool is_wait = next != NO_EVENT && event_is_explicit_wait(analysis_event(analysis, next));
    return is_wait && analysis_wait(analysis, next)->state != VERDICT_NEEDLESS ? next : NO_EVENT;
}

// How much of it the earlier GPU work still ran is chance: on a slower host, or a recorded one, none.
static int64_t host_time_ns(const struct analysis *analysis, uint32_t index)
{
    struct call_timing call = analysis_timing(analysis, index);
    return call.blocked_ns + call.own_ns;
}

// All but every tenth download goes, with its wait.
static int64_t saving_of_rare_checks_ns(struct analysis *analysis, const struct finding *finding)
{
    change_list changes = {0};
    size_t step = 0;
    array_each (change, &finding->changes) {
        step += analysis_event(analysis, change->event)->operation == OP_COPY;
        if (step % STEPS_PER_CHECK != 0)
            array_push(&changes, (struct change){.event = change->event, .flags = CHANGE_DROP});
    }
    int64_t saving_ns = analysis_try_changes(analysis, &changes);
    array_free(&changes);
    return saving_ns;
}

static const char *advise(struct analysis *analysis, const struct finding *finding)
{
    const char *library = library_call_of(analysis, finding->changes.items[0].event);
    const char *how =
        library && starts_with(library, "cublas")
            ? ": after cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE), cuBLAS writes its "
              "result there, and reads alpha and beta there"
            : "";
    int64_t saving_ns =
        analysis->trials_left > SPARED_TRIALS ? saving_of_rare_checks_ns(analysis, finding) : 0;
    return arena_format(
        &analysis->arena,
        "keep the value on the device%s. If the host only sums or logs the value, fetch it later. If it only "
        "computes the next "
        "call's argument from it, do that on the device. If it decides when to stop, check it "
        "only at every %dth step, which %s%s%smay change the result",
        how, STEPS_PER_CHECK, saving_ns > 0 ? "saves about " : "", saving_ns > 0 ? DURATION(saving_ns) : "",
        saving_ns > 0 ? " but " : "");
}

static bool detect(struct analysis *analysis, const struct call_path *path, struct finding *finding)
{
    int64_t waited_ns = 0;
    int64_t call_ns = calibrated_ns(analysis->recording, COST_COPY_CALL, 1, analysis->timing.launch_ns);
    if (path->operation != OP_COPY || path->count < LEAST_READBACKS)
        return false;
    for (size_t i = 0; i + 1 < path->count; i++) {
        uint32_t download = path->events[i];
        if (event_process(analysis->recording, download) !=
            event_process(analysis->recording, path->events[i + 1]))
            continue; // a process's last one has to wait in any case
        uint32_t wait = is_small_download(analysis, download) ? wait_after(analysis, download) : NO_EVENT;
        if (wait == NO_EVENT &&
            !(is_small_download(analysis, download) && analysis_timing(analysis, download).waits))
            continue;
        finding_add(finding, (struct change){
                                 .event = download, .flags = CHANGE_NO_WAIT | CHANGE_OWN, .own_ns = call_ns});
        waited_ns += host_time_ns(analysis, download);
        if (wait != NO_EVENT) {
            array_push(&finding->changes, (struct change){.event = wait, .flags = CHANGE_DROP});
            waited_ns += host_time_ns(analysis, wait);
            finding->partner = wait;
        }
    }
    if (!finding_is_typical(finding))
        return false;
    uint64_t bytes =
        event_bytes(analysis->recording, analysis_event(analysis, finding->changes.items[0].event));
    finding_set_evidence(
        analysis, finding,
        "the host waited for the GPU to fetch %s, %s in all, and the GPU then waited for the host",
        SIZE(bytes), DURATION(waited_ns));
    finding->advice = advise(analysis, finding);
    finding->joins_partner = true;
    finding->is_rough = true;
    return true;
}

const struct detector sync_readback = {"sync.readback", "wait for a few bytes at every step", detect};
