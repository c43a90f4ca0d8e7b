#include "analyzer/model/verdict.h"

static const struct {
    enum verdict_state state;
    const char *name;
    const char *phrase;
} reasons[REASON_COUNT] = {
    [REASON_NONE] = {VERDICT_NEEDLESS, "nothing_depends", "nothing depends on the wait"},
    [REASON_DUPLICATE] = {VERDICT_NEEDLESS, "duplicate",
                          "the destination already holds these bytes, from {where}"},
    [REASON_ROUND_TRIP] = {VERDICT_NEEDLESS, "round_trip",
                           "the data comes down and goes up unchanged, with the copy at {where}"},
    [REASON_OVERWRITTEN] = {VERDICT_NEEDLESS, "overwritten",
                            "{what} is overwritten at {where} before anything reads it"},
    [REASON_FREED] = {VERDICT_NEEDLESS, "freed", "{what} is freed at {where} before anything reads it"},
    [REASON_NEVER_READ] = {VERDICT_NEEDLESS, "never_read", "nothing reads {what} before the program ends"},
    [REASON_HOST_READ] = {VERDICT_NEEDED, "host_read", "the host reads {what} at {where}"},
    [REASON_HOST_WRITE] = {VERDICT_NEEDED, "host_write", "the host writes to {what} at {where}"},
    [REASON_HOST_FREE] = {VERDICT_NEEDED, "host_free", "the host frees {what} at {where}"},
    [REASON_HOST_USE] = {VERDICT_NEEDED, "host_use", "the host uses {what} afterwards"},
    [REASON_STREAM_ORDER] = {VERDICT_NEEDED, "stream_order", "work in another stream uses {what} at {where}"},
    [REASON_OTHER_PROCESS] = {VERDICT_NEEDED, "other_process",
                              "another process or a network card may use {what}"},
    [REASON_MESSAGE] = {VERDICT_NEEDED, "message", "MPI sends or receives {what} at {where}"},
    [REASON_BARRIER] = {VERDICT_NEEDED, "barrier", "other ranks go on after the barrier at {where}"},
    [REASON_CLOCK] = {VERDICT_NEEDED, "clock", "the host reads a clock at {where}"},
    [REASON_EVENT_TIME] = {VERDICT_NEEDED, "event_time", "an event's time depends on it at {where}"},
    [REASON_QUERY] = {VERDICT_NEEDED, "query", "the query at {where} finds the work done"},
    [REASON_DEVICE_OUTPUT] = {VERDICT_NEEDED, "device_output", "a kernel's printf output appears during it"},
    [REASON_ERROR] = {VERDICT_NEEDED, "error", "no later call would report an error of the work"},
    [REASON_TEARDOWN] = {VERDICT_NEEDED, "teardown", "a context or a module is destroyed at {where}"},
    [REASON_RELEASE] = {VERDICT_NEEDED, "release",
                        "the call at {where} releases what the work may still use"},
    [REASON_DEVICE_READ] = {VERDICT_NEEDED, "device_read", "the GPU can read {what} at {where}"},
    [REASON_CONTENT_CHANGED] = {VERDICT_NEEDED, "content_changed",
                                "it brings new bytes, which the GPU can read at {where}"},
    [REASON_SAMPLED] = {VERDICT_NEEDED, "sampled",
                        "by a sample, as it was skipped and the checked calls around it are needed"},
    [REASON_UNWATCHED] = {VERDICT_UNKNOWN, "unwatched", "the host's accesses to {what} were not watched"},
    [REASON_UNWATCHED_ENDS] = {VERDICT_UNKNOWN, "unwatched_ends",
                               "the ends of {what} share pages with other data, and were not watched"},
    [REASON_NEIGHBOUR] = {VERDICT_UNKNOWN, "neighbour",
                          "an access at {where} lifted a guard that {what} shares"},
    [REASON_EARLY_ACCESS] =
        {VERDICT_UNKNOWN, "early_access",
         "the host touches {what} at {where}, before the wait, which hides its later accesses"},
    [REASON_HOST_FUNCTION] = {VERDICT_UNKNOWN, "host_function",
                              "the host function or graph at {where} may touch any memory"},
    [REASON_GRAPH_EVENT] = {VERDICT_UNKNOWN, "graph_event",
                            "a graph may record the event that is waited for at {where}"},
    [REASON_SIGNAL] = {VERDICT_UNKNOWN, "signal",
                       "the call at {where} orders work in a way that is not followed"},
    [REASON_DEVICE_VARIABLES] = {VERDICT_UNKNOWN, "device_variables",
                                 "the kernel at {where}, in another stream, may share a __device__ variable"},
    [REASON_UNKNOWN_CALL] = {VERDICT_UNKNOWN, "unknown_call", "the call at {where} may touch anything"},
    [REASON_STRAY_POINTER] =
        {VERDICT_UNKNOWN, "stray_pointer",
         "the kernel at {where} may reach {what} through a pointer that lies outside it"},
    [REASON_RACE] = {VERDICT_UNKNOWN, "race", "work in another stream may use {what} at the same time"},
    [REASON_NOT_CHECKED] = {VERDICT_UNKNOWN, "not_checked", "its destination was not compared"},
    [REASON_NO_EVIDENCE] = {VERDICT_UNKNOWN, "no_evidence",
                            "the recording lacks memory evidence, or has gaps"},
    [REASON_CUT_SHORT] = {VERDICT_UNKNOWN, "cut_short",
                          "the recording ends before anything could rely on it"},
    [REASON_BEFORE_RECORDING] = {VERDICT_UNKNOWN, "before_recording",
                                 "it may wait for work or an event from before the recording began"},
    [REASON_TOO_TANGLED] = {VERDICT_UNKNOWN, "too_tangled",
                            "the order among so many streams was not followed"},
};

enum verdict_state reason_state(enum reason reason)
{
    return reasons[reason].state;
}

const char *reason_name(enum reason reason)
{
    return reasons[reason].name;
}

const char *reason_phrase(enum reason reason)
{
    return reasons[reason].phrase;
}

const char *verdict_state_name(enum verdict_state state)
{
    static const char *const names[VERDICT_STATE_COUNT] = {"none", "needless", "unknown", "needed"};
    return names[state];
}
