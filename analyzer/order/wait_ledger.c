#include "analyzer/order/wait_ledger.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/order/cover_list.h"
#include "support/map.h"

#define SEVERAL_THREADS UINT32_MAX

// The waits of one strength with which one thread covered one stream.
struct covers {
    struct cover_list progress; // each one that reached further than those before it
    struct cover furthest;      // the latest of those that reached furthest
    struct cover latest;
    size_t blind_needs_met;
};

struct account {
    uint32_t thread;
    uint32_t permanent_point;
    struct cover kept; // the furthest of the earlier documented waits that are kept
    struct covers documented;
    struct covers incidental;
};

struct blind_need {
    struct work_span work;
    struct need need;
};

struct stream_accounts {
    ARRAY(struct account) accounts;
    ARRAY(struct blind_need) blind_needs;
    uint32_t issuer; // the one thread that puts work into the stream, counted from 1, or SEVERAL_THREADS
};

struct wait_ledger {
    const struct recording *recording;
    struct verdicts *verdicts;
    struct effort *effort;
    struct map account_numbers; // by stream and thread, counted from 1
    struct stream_accounts *streams;
    id_array covered_streams; // each once
    id_array changes;         // a stream for each of the last times that one was covered further
    size_t forgotten_changes; // before those
    size_t *changes_required; // by thread
};

struct wait_ledger *wait_ledger_create(const struct recording *recording, struct verdicts *verdicts,
                                       struct effort *effort)
{
    struct wait_ledger *ledger = allocate(1, sizeof *ledger);
    ledger->recording = recording;
    ledger->verdicts = verdicts;
    ledger->effort = effort;
    ledger->streams = allocate(recording->streams.count, sizeof *ledger->streams);
    ledger->changes_required = allocate(recording->threads.count, sizeof *ledger->changes_required);
    array_each (event, &recording->events) {
        uint32_t *issuer = &ledger->streams[event->stream].issuer;
        if (event_is_stream_operation(event))
            *issuer = *issuer == 0 || *issuer == event->thread + 1U ? event->thread + 1U : SEVERAL_THREADS;
    }
    return ledger;
}

void wait_ledger_free(struct wait_ledger *ledger)
{
    for (size_t i = 0; i < ledger->recording->streams.count; i++) {
        array_each (account, &ledger->streams[i].accounts) {
            cover_list_free(&account->documented.progress);
            cover_list_free(&account->incidental.progress);
        }
        array_free(&ledger->streams[i].accounts);
        array_free(&ledger->streams[i].blind_needs);
    }
    map_free(&ledger->account_numbers);
    array_free(&ledger->covered_streams);
    array_free(&ledger->changes);
    free(ledger->streams);
    free(ledger->changes_required);
    free(ledger);
}

void wait_ledger_start_process(struct wait_ledger *ledger)
{
    ledger->covered_streams.count = 0;
    ledger->changes.count = 0;
    ledger->forgotten_changes = 0;
}

static bool is_kept(const struct wait_ledger *ledger, struct cover cover)
{
    return cover.point != 0 && wait_verdict_of(ledger->verdicts, cover.wait)->state != VERDICT_NEEDLESS;
}

// The first reason stands, since edits that move a wait go by its witness.
static void keep_for(struct wait_ledger *ledger, uint32_t wait, uint32_t stream, uint32_t point,
                     struct need need)
{
    struct wait_verdict *verdict = wait_verdict_of(ledger->verdicts, wait);
    if (verdict->state == VERDICT_NONE)
        return;
    if (verdict->state == VERDICT_NEEDLESS)
        *verdict = (struct wait_verdict){.witness = need.witness,
                                         .stream = stream,
                                         .allocation = need.allocation,
                                         .needed_work = point - 1,
                                         .state = reason_state(need.reason),
                                         .reason = need.reason};
    if (verdict->widened_by == 0 && (verdict->stream != stream || point - 1 > verdict->needed_work))
        verdict->widened_by = need.witness;
    verdict->stream = verdict->stream == stream ? stream : SEVERAL_STREAMS;
    verdict->needed_work = GREATER(verdict->needed_work, point - 1);
}

void wait_ledger_keep(struct wait_ledger *ledger, uint32_t wait, struct need need)
{
    keep_for(ledger, wait, SEVERAL_STREAMS, wait + 1, need);
}

static uint64_t account_key(uint32_t stream, uint32_t thread)
{
    return (uint64_t)stream << 32 | thread;
}

static inline struct account *find_account(const struct wait_ledger *ledger, uint32_t stream, uint32_t thread)
{
    const struct stream_accounts *accounts = &ledger->streams[stream];
    if (accounts->accounts.count > 0 && accounts->accounts.items[0].thread == thread)
        return accounts->accounts.items;
    uint32_t number = map_get(&ledger->account_numbers, account_key(stream, thread));
    return number != 0 ? &accounts->accounts.items[number - 1] : NULL;
}

static struct account *open_account(struct wait_ledger *ledger, uint32_t stream, uint32_t thread)
{
    struct stream_accounts *accounts = &ledger->streams[stream];
    if (accounts->accounts.count == 0)
        array_push(&ledger->covered_streams, stream);
    array_push(&accounts->accounts, (struct account){.thread = thread});
    map_put(&ledger->account_numbers, account_key(stream, thread), (uint32_t)accounts->accounts.count);
    effort_hold(ledger->effort, 2 * sizeof(struct account));
    return array_last(&accounts->accounts);
}

static inline void remember_if_kept(const struct wait_ledger *ledger, struct account *account,
                                    struct cover cover)
{
    if (cover.point > account->kept.point && is_kept(ledger, cover))
        account->kept = cover;
}

// Needs before `*met` are met for good. One after it may be met already, if an earlier wait went past it.
static void meet_blind_needs(struct wait_ledger *ledger, uint32_t stream, struct cover cover,
                             uint32_t covered_before, size_t *met)
{
    const struct stream_accounts *accounts = &ledger->streams[stream];
    effort_spend(ledger->effort, accounts->blind_needs.count - *met, STEPS_TO_SCAN_AN_ENTRY);
    for (size_t i = *met; i < accounts->blind_needs.count; i++) {
        const struct blind_need *blind = &accounts->blind_needs.items[i];
        if (cover.point > GREATER(blind->work.first, covered_before) && blind->work.last >= covered_before)
            keep_for(ledger, cover.wait, stream, cover.point, blind->need);
        if (blind->work.last < cover.point && i == *met)
            ++*met;
    }
}

// Past as many changes as there are streams, it is quicker to go through the streams.
static void note_change(struct wait_ledger *ledger, uint32_t stream)
{
    id_array *changes = &ledger->changes;
    size_t useful = ledger->recording->streams.count;
    array_push(changes, stream);
    if (changes->count < 2 * useful)
        return;
    memcpy(changes->items, changes->items + useful, useful * sizeof *changes->items);
    changes->count = useful;
    ledger->forgotten_changes += useful;
}

static void note_progress(struct wait_ledger *ledger, uint32_t stream, struct covers *covers,
                          struct cover cover, uint32_t covered_before)
{
    meet_blind_needs(ledger, stream, cover, covered_before, &covers->blind_needs_met);
    cover_list_add(&covers->progress, cover);
    effort_hold(ledger->effort, sizeof cover);
    note_change(ledger, stream);
}

static void add_cover(struct wait_ledger *ledger, uint32_t stream, uint32_t thread, struct cover cover,
                      enum wait_strength strength)
{
    struct account *account = find_account(ledger, stream, thread);
    if (!account)
        account = open_account(ledger, stream, thread);
    struct covers *covers = strength == WAIT_INCIDENTAL ? &account->incidental : &account->documented;
    uint32_t covered_before = GREATER(covers->furthest.point, account->documented.furthest.point);
    remember_if_kept(ledger, account, account->documented.furthest);
    remember_if_kept(ledger, account, account->documented.latest);
    if (cover.point > covered_before)
        note_progress(ledger, stream, covers, cover, covered_before);
    if (cover.point >= covers->furthest.point)
        covers->furthest = cover;
    covers->latest = cover;
    if (strength == WAIT_PERMANENT)
        account->permanent_point = GREATER(account->permanent_point, cover.point);
}

void wait_ledger_add(struct wait_ledger *ledger, uint32_t wait, const frontier *covered,
                     enum wait_strength strength)
{
    struct wait_verdict *verdict = wait_verdict_of(ledger->verdicts, wait);
    uint32_t thread = ledger->recording->events.items[wait].thread;
    if (strength != WAIT_PERMANENT && verdict->state == VERDICT_NONE) {
        verdict->witness = NO_EVENT;
        verdict->state = VERDICT_NEEDLESS;
    }
    effort_spend(ledger->effort, covered->count, STEPS_TO_VISIT_AN_ACCOUNT);
    array_each (entry, covered)
        add_cover(ledger, entry->stream, thread, (struct cover){entry->point, wait}, strength);
}

static struct cover latest_reaching(const struct covers *covers, uint32_t point)
{
    if (covers->latest.point >= point)
        return covers->latest;
    return covers->furthest.point >= point ? covers->furthest : (struct cover){0};
}

static struct cover first_reaching(const struct covers *covers, uint32_t point)
{
    return covers->furthest.point >= point ? cover_list_first_reaching(&covers->progress, point)
                                           : (struct cover){0};
}

static bool keep_cover(struct wait_ledger *ledger, uint32_t stream, struct cover cover, uint32_t point,
                       struct need need)
{
    if (cover.point != 0)
        keep_for(ledger, cover.wait, stream, point, need);
    return cover.point != 0;
}

static bool rely_on_kept_wait(struct wait_ledger *ledger, uint32_t stream, struct account *own,
                              uint32_t point, struct need need)
{
    if (own->permanent_point >= point)
        return true;
    remember_if_kept(ledger, own, own->documented.furthest);
    return own->kept.point >= point && keep_cover(ledger, stream, own->kept, point, need);
}

// With no documented wait, the first or the latest of the others may be the one that really waits.
static bool keep_latest_wait(struct wait_ledger *ledger, uint32_t stream, struct account *own, uint32_t point,
                             struct need need)
{
    if (keep_cover(ledger, stream, latest_reaching(&own->documented, point), point, need))
        return true;
    keep_cover(ledger, stream, first_reaching(&own->incidental, point), point, need);
    keep_cover(ledger, stream, latest_reaching(&own->incidental, point), point, need);
    return false;
}

// Threads hand over to each other unseen, perhaps right after the first wait that covers the work.
static void keep_other_threads_waits(struct wait_ledger *ledger, uint32_t stream, uint32_t point,
                                     struct need need)
{
    effort_spend(ledger->effort, 4 * ledger->streams[stream].accounts.count, STEPS_TO_VISIT_AN_ACCOUNT);
    array_each (account, &ledger->streams[stream].accounts) {
        if (account->thread == ledger->recording->events.items[need.witness].thread)
            continue;
        keep_cover(ledger, stream, first_reaching(&account->documented, point), point, need);
        keep_cover(ledger, stream, first_reaching(&account->incidental, point), point, need);
    }
}

// An earlier wait of this thread's may have covered another thread's work by luck alone.
static void keep_waits_up_to(struct wait_ledger *ledger, uint32_t stream, uint32_t point, struct need need)
{
    uint32_t thread = ledger->recording->events.items[need.witness].thread;
    struct account *own = find_account(ledger, stream, thread);
    bool is_own_work = ledger->streams[stream].issuer == thread + 1 || ledger->streams[stream].issuer == 0;
    if (own && is_own_work && rely_on_kept_wait(ledger, stream, own, point, need))
        return;
    bool has_own_wait = own && keep_latest_wait(ledger, stream, own, point, need);
    if (!has_own_wait || !is_own_work)
        keep_other_threads_waits(ledger, stream, point, need);
}

// Each wait that reached less far than the furthest may be all that the program relies on, so each reach
// counts.
bool wait_ledger_require(struct wait_ledger *ledger, struct work_span work, const frontier *ordered,
                         struct need need)
{
    effort_spend(ledger->effort, 4, STEPS_TO_VISIT_AN_ACCOUNT);
    uint32_t ordered_point = ordered ? frontier_point(ordered, work.stream) : 0;
    if (ordered_point > work.last)
        return true;
    bool is_covered = false;
    uint32_t last_point = 0;
    effort_spend(ledger->effort, ledger->streams[work.stream].accounts.count, STEPS_TO_VISIT_AN_ACCOUNT);
    array_each (account, &ledger->streams[work.stream].accounts) {
        const uint32_t reaches[] = {account->documented.furthest.point, account->incidental.furthest.point};
        for (size_t i = 0; i < COUNT_OF(reaches); i++) {
            uint32_t point = LESSER(reaches[i], work.last + 1);
            if (point > work.first && point > ordered_point && point != last_point &&
                !effort_is_spent(ledger->effort)) {
                keep_waits_up_to(ledger, work.stream, point, need);
                last_point = point;
            }
            is_covered = is_covered || point > work.last;
        }
    }
    return is_covered;
}

// What the host has once required stays so. What a stream's order met holds only for that stream.
void wait_ledger_require_all(struct wait_ledger *ledger, const frontier *ordered, struct need need)
{
    size_t *required = &ledger->changes_required[ledger->recording->events.items[need.witness].thread];
    size_t change_count = ledger->forgotten_changes + ledger->changes.count;
    bool lists_changes = change_count - *required <= ledger->covered_streams.count;
    const id_array *streams = lists_changes ? &ledger->changes : &ledger->covered_streams;
    for (size_t i = lists_changes ? *required - ledger->forgotten_changes : 0; i < streams->count; i++)
        wait_ledger_require(ledger, (struct work_span){streams->items[i], 0, NO_EVENT - 1}, ordered, need);
    if (!ordered)
        *required = change_count;
}

void wait_ledger_require_blindly(struct wait_ledger *ledger, struct work_span work, struct need need)
{
    struct stream_accounts *accounts = &ledger->streams[work.stream];
    const struct blind_need *last =
        accounts->blind_needs.count > 0 ? array_last(&accounts->blind_needs) : NULL;
    if (!last || last->work.first != work.first || last->work.last != work.last) {
        array_push(&accounts->blind_needs, (struct blind_need){work, need});
        effort_hold(ledger->effort, sizeof *last);
    }
    keep_other_threads_waits(ledger, work.stream, work.last + 1, need);
}
