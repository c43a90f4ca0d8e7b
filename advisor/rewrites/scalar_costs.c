#include "advisor/rewrites/scalar_costs.h"

#include "analyzer/model/calls.h"
#include "costs.h"

enum {
    LOGGED_VALUES = 256, // this mirrors the helper `late_downloads`
};

struct prediction {
    struct scalar_edit *edit;
    const struct analysis *analysis;
    bool *is_in_row;      // for each path
    id_set log_downloads; // those that stand for a download of the log
    bool moves_host_work; // that may take long
    bool is_fetching_log; // in the latest row
    bool follows_row;     // no other call has been made since
    int64_t late_ns;      // the host's work that is put off so far
};

// One that ends a run of the loop, or fills the log, stands for the download of the log.
static void predict_downloads(struct prediction *prediction, const struct call_path *path)
{
    const struct analysis *analysis = prediction->analysis;
    struct scalar_edit *edit = prediction->edit;
    int64_t call_ns = calibrated_ns(analysis->recording, COST_COPY_CALL, 1, analysis->timing.launch_ns);
    bool may_fetch_log =
        edit->route != NOT_LOGGED &&
        event_may_be_within(analysis, path->events[0], array_last(&edit->row->fetches)->statement);
    size_t logged = 0;
    for (size_t i = 0; i < path->count; i++) {
        uint32_t event = path->events[i];
        logged += edit->row->fetches.count;
        if (may_fetch_log && (logged >= LOGGED_VALUES || i + 1 == path->count ||
                              left_between(analysis, edit->scope->loop, event, path->events[i + 1]))) {
            logged = 0;
            id_set_add(&prediction->log_downloads, event);
        } else if (edit->route == LOGGED_BY_COPY) {
            array_push(&edit->proposal.changes,
                       (struct change){event, CHANGE_NO_WAIT | CHANGE_OWN, .own_ns = call_ns});
        } else {
            array_push(&edit->proposal.changes, (struct change){event, CHANGE_DROP});
        }
    }
}

static bool late_work_may_take_long(const struct late_work *work)
{
    array_each (statement, &work->statements) {
        each_node (node, node_array_has(&work->dropped, *statement) ? NULL : *statement) {
            if (node->kind == NODE_LOOP ||
                (node->kind == NODE_CALL && (node->callee || node_calls(node, CALL_ALGORITHM))))
                return true;
        }
    }
    return false;
}

static void predict_row_call(struct prediction *prediction, uint32_t index)
{
    const struct event *event = analysis_event(prediction->analysis, index);
    if (event->operation == OP_COPY)
        prediction->is_fetching_log = id_set_has(&prediction->log_downloads, index);
    if (event_is_explicit_wait(event) && !prediction->is_fetching_log)
        array_push(&prediction->edit->proposal.changes, (struct change){index, CHANGE_DROP});
    prediction->follows_row = true;
}

// The host's work after a row then runs once the log has come, and so no longer beside the GPU's.
static void predict_late_work(struct prediction *prediction, uint32_t index)
{
    int64_t moved_ns = prediction->is_fetching_log ? prediction->late_ns
                                                   : -analysis_timing(prediction->analysis, index).gap_ns;
    array_push(&prediction->edit->proposal.changes, (struct change){index, .extra_ns = moved_ns});
    prediction->late_ns -= moved_ns;
    prediction->follows_row = !event_is_call(analysis_event(prediction->analysis, index));
}

void scalar_edit_predict(struct scalar_edit *edit)
{
    const struct analysis *analysis = edit->context->analysis;
    struct prediction prediction = {edit, analysis, allocate(analysis->paths.list.count, sizeof(bool)),
                                    .moves_host_work =
                                        edit->route != NOT_LOGGED && late_work_may_take_long(edit->work)};
    for (size_t i = 0; i < analysis->paths.list.count; i++) {
        const struct call_path *path = &analysis->paths.list.items[i];
        array_each (statement, &edit->row->statements)
            prediction.is_in_row[i] |=
                path->count > 0 && event_may_be_within(analysis, path->events[0], *statement);
        if (prediction.is_in_row[i] && path->operation == OP_COPY)
            predict_downloads(&prediction, path);
    }
    for (uint32_t i = 0; i < analysis->recording->events.count; i++) {
        if (prediction.is_in_row[analysis_path_number(analysis, i)] &&
            event_is_call(analysis_event(analysis, i)))
            predict_row_call(&prediction, i);
        else if (prediction.follows_row && prediction.moves_host_work)
            predict_late_work(&prediction, i);
    }
    array_free(&prediction.log_downloads);
    free(prediction.is_in_row);
}
