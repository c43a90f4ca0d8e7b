#include "analyzer/order/wait_ledger.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/order/accounts.h"
#include "analyzer/order/heirs.h"

struct wait_ledger *wait_ledger_create(const struct recording *recording, const uint32_t *heirs,
                                       struct verdicts *verdicts, struct effort *effort)
{
    struct wait_ledger *ledger = allocate(1, sizeof *ledger);
    ledger->recording = recording;
    ledger->heirs = heirs;
    ledger->verdicts = verdicts;
    ledger->effort = effort;
    ledger->streams = allocate(recording->streams.count, sizeof *ledger->streams);
    ledger->changes_required = allocate(recording->threads.count, sizeof *ledger->changes_required);
    ledger->is_thread_retired = allocate(recording->threads.count, sizeof *ledger->is_thread_retired);
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const struct event *event = &recording->events.items[i];
        struct stream_accounts *accounts = &ledger->streams[event->stream];
        if (!event_is_stream_operation(event))
            continue;
        if (accounts->issuer == 0)
            *accounts = (struct stream_accounts){.first_work = i, .issuer = event->thread + 1U};
        else if (accounts->issuer != event->thread + 1U)
            accounts->issuer = SEVERAL_THREADS;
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
        old_waits_free(&ledger->streams[i].old_waits);
    }
    map_free(&ledger->account_numbers);
    array_free(&ledger->covered_streams);
    array_free(&ledger->changes);
    free(ledger->streams);
    free(ledger->is_thread_retired);
    free(ledger->changes_required);
    free(ledger);
}

void wait_ledger_start_process(struct wait_ledger *ledger)
{
    ledger->covered_streams.count = 0;
    ledger->changes.count = 0;
    ledger->forgotten_changes = 0;
}

// The host's use of memory that was not watched all the time proves a need, but not where that begins. Work
// from before the unwatched copy says nothing: an earlier wait may have covered that.
static bool shows_unplaced_use(const struct wait_verdict *verdict, uint32_t wait, uint32_t point,
                               struct need need)
{
    if (reason_is_unwatched(verdict->reason))
        return reason_is_host_access(need.reason) && need.is_met_whole && point > verdict->witness;
    return need.reason == REASON_HOST_USE && verdict->state == VERDICT_NEEDED && verdict->witness > wait;
}

// The first reason stands, since edits that move a wait go by its witness.
void keep_wait_for(struct wait_ledger *ledger, uint32_t wait, uint32_t stream, uint32_t point,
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
    if (shows_unplaced_use(verdict, wait, point, need)) {
        verdict->witness = wait;
        verdict->allocation = need.allocation;
        verdict->state = VERDICT_NEEDED;
        verdict->reason = REASON_HOST_USE;
    }
}

void wait_ledger_keep(struct wait_ledger *ledger, uint32_t wait, struct need need)
{
    keep_wait_for(ledger, wait, SEVERAL_STREAMS, wait + 1, need);
}

void list_as_covered(struct wait_ledger *ledger, uint32_t stream)
{
    if (!ledger->streams[stream].is_covered)
        array_push(&ledger->covered_streams, stream);
    ledger->streams[stream].is_covered = true;
}

struct account *open_account(struct wait_ledger *ledger, uint32_t stream, uint32_t thread)
{
    struct stream_accounts *accounts = &ledger->streams[stream];
    list_as_covered(ledger, stream);
    if (accounts->accounts.capacity == 0) // most streams never get a second, and a wait goes through them all
        accounts->accounts = (__typeof__(accounts->accounts)){allocate(1, sizeof(struct account)), 0, 1};
    array_push(&accounts->accounts, (struct account){.thread = thread});
    map_put(&ledger->account_numbers, account_key(stream, thread), (uint32_t)accounts->accounts.count);
    effort_hold(ledger->effort, 2 * sizeof(struct account));
    return array_last(&accounts->accounts);
}

// The first from `low` on that a wait up to this point leaves unmet.
static size_t first_blind_need_past(const struct stream_accounts *accounts, size_t low, uint32_t point)
{
    for (size_t high = accounts->blind_needs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (accounts->blind_needs.items[middle].last_so_far < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Needs before `*met` are met for good. One after it may be met already, if an earlier wait went past it.
static void meet_blind_needs(struct wait_ledger *ledger, uint32_t stream, struct cover cover,
                             uint32_t covered_before, size_t *met)
{
    const struct stream_accounts *accounts = &ledger->streams[stream];
    for (size_t i = first_blind_need_past(accounts, *met, covered_before); i < accounts->blind_needs.count;
         i++) {
        const struct blind_need *blind = &accounts->blind_needs.items[i];
        effort_spend(ledger->effort, 1, STEPS_TO_SCAN_AN_ENTRY);
        if (cover.point > GREATER(blind->work.first, covered_before) && blind->work.last >= covered_before) {
            keep_wait_for(ledger, cover.wait, stream, cover.point, blind->need);
            break;
        }
    }
    *met = first_blind_need_past(accounts, *met, cover.point);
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

// Rare beside the visits that find a stream where it was, whose loop stays small without it.
__attribute__((noinline)) static void note_progress(struct wait_ledger *ledger, uint32_t stream,
                                                    struct covers *covers, struct cover cover,
                                                    uint32_t covered_before)
{
    meet_blind_needs(ledger, stream, cover, covered_before, &covers->blind_needs_met);
    cover_list_add(&covers->progress, cover);
    effort_hold(ledger->effort, sizeof cover);
    note_change(ledger, stream);
}

static bool is_settled_for(const struct wait_ledger *ledger, uint32_t stream, uint32_t thread)
{
    return ledger->streams[stream].is_heir && ledger->streams[stream].issuer == thread + 1;
}

static void add_cover(struct wait_ledger *ledger, uint32_t stream, uint32_t thread, struct cover cover,
                      enum wait_strength strength)
{
    struct account *account = find_account(ledger, stream, thread);
    if (!account)
        account = open_account(ledger, stream, thread);
    struct covers *covers = strength == WAIT_INCIDENTAL ? &account->incidental : &account->documented;
    uint32_t covered_before = GREATER(covers->furthest.point, account->documented.furthest.point);
    if (account->kept.point < account->documented.furthest.point) { // the latest reaches no further
        remember_if_kept(ledger, account, account->documented.furthest);
        remember_if_kept(ledger, account, account->documented.latest);
    }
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
    array_each (entry, covered) {
        uint32_t stream = heir_of(ledger->heirs, entry->stream);
        if (!is_settled_for(ledger, stream, thread))
            add_cover(ledger, stream, thread, (struct cover){entry->point, wait}, strength);
    }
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
        keep_wait_for(ledger, cover.wait, stream, point, need);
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
static void keep_waits_up_to(struct wait_ledger *ledger, struct work_span work, uint32_t point,
                             struct need need)
{
    uint32_t stream = work.stream;
    uint32_t thread = ledger->recording->events.items[need.witness].thread;
    struct account *own = find_account(ledger, stream, thread);
    bool is_own_work = ledger->streams[stream].issuer == thread + 1 || ledger->streams[stream].issuer == 0 ||
                       (work.issuer == thread + 1 && !ledger->streams[stream].is_heir);
    if (own && is_own_work && rely_on_kept_wait(ledger, stream, own, point, need))
        return;
    bool has_own_wait = own && keep_latest_wait(ledger, stream, own, point, need);
    if (!has_own_wait || !is_own_work)
        keep_other_threads_waits(ledger, stream, point, need);
}

static void keep_old_waits(struct wait_ledger *ledger, uint32_t stream, struct point_range range,
                           struct need need)
{
    struct old_wait old;
    while (old_waits_take(&ledger->streams[stream].old_waits, range, &old))
        keep_wait_for(ledger, old.wait, old.stream, old.to, need);
}

// A stream's order may follow some of an heir's work and not the rest, so it excuses none of the old waits.
static void require_old_waits(struct wait_ledger *ledger, struct work_span work, uint32_t ordered_point,
                              struct need need)
{
    const struct stream_accounts *accounts = &ledger->streams[work.stream];
    uint32_t thread = ledger->recording->events.items[need.witness].thread;
    const struct account *own =
        accounts->issuer == thread + 1 ? find_account(ledger, work.stream, thread) : NULL;
    uint32_t done_point = GREATER(work.first, accounts->is_heir ? 0 : ordered_point);
    if (own)
        done_point = GREATER(done_point, own->documented.furthest.point);
    if (done_point < LESSER(accounts->old_reach, work.last + 1))
        keep_old_waits(ledger, work.stream, (struct point_range){done_point + 1, work.last + 1}, need);
}

// Each wait that reached less far than the furthest may be all that the program relies on, so each reach
// counts.
bool wait_ledger_require(struct wait_ledger *ledger, struct work_span work, const frontier *ordered,
                         struct need need)
{
    effort_spend(ledger->effort, 4, STEPS_TO_VISIT_AN_ACCOUNT);
    work.stream = heir_of(ledger->heirs, work.stream);
    if (is_settled_for(ledger, work.stream, ledger->recording->events.items[need.witness].thread))
        return true;
    uint32_t ordered_point = ordered ? frontier_point(ordered, work.stream) : 0;
    if (ledger->streams[work.stream].old_reach > work.first)
        require_old_waits(ledger, work, ordered_point, need);
    if (ordered_point > work.last)
        return true;
    bool is_covered = ledger->streams[work.stream].old_reach > work.last;
    uint32_t last_point = 0;
    effort_spend(ledger->effort, ledger->streams[work.stream].accounts.count, STEPS_TO_VISIT_AN_ACCOUNT);
    array_each (account, &ledger->streams[work.stream].accounts) {
        const uint32_t reaches[] = {account->documented.furthest.point, account->incidental.furthest.point};
        for (size_t i = 0; i < COUNT_OF(reaches); i++) {
            uint32_t point = LESSER(reaches[i], work.last + 1);
            if (point > work.first && point > ordered_point && point != last_point &&
                !effort_is_spent(ledger->effort)) {
                need.is_met_whole = point > work.last;
                keep_waits_up_to(ledger, work, point, need);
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

void add_blind_need(struct wait_ledger *ledger, struct work_span work, struct need need)
{
    struct stream_accounts *accounts = &ledger->streams[work.stream];
    const struct blind_need *last =
        accounts->blind_needs.count > 0 ? array_last(&accounts->blind_needs) : NULL;
    uint32_t last_so_far = GREATER(work.last, last ? last->last_so_far : 0);
    if (!last || last->work.first != work.first || last->work.last != work.last) {
        array_push(&accounts->blind_needs, (struct blind_need){work, need, last_so_far});
        effort_hold(ledger->effort, sizeof *last);
    }
}

void wait_ledger_require_blindly(struct wait_ledger *ledger, struct work_span work, struct need need)
{
    work.stream = heir_of(ledger->heirs, work.stream);
    add_blind_need(ledger, work, need);
    keep_other_threads_waits(ledger, work.stream, work.last + 1, need);
    if (!is_settled_for(ledger, work.stream, ledger->recording->events.items[need.witness].thread))
        keep_old_waits(ledger, work.stream, (struct point_range){work.last + 1, work.last + 1}, need);
}
