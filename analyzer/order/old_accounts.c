// The part of the wait ledger that closes the accounts of old streams and threads.
#include "analyzer/order/accounts.h"

static uint32_t reach_of(const struct account *account)
{
    return GREATER(account->documented.furthest.point, account->incidental.furthest.point);
}

static void make_waits_old(struct wait_ledger *ledger, struct covers *covers, uint32_t stream, uint32_t heir)
{
    uint32_t from = ledger->streams[stream].first_work;
    for (size_t i = 0; i < covers->progress.count; i++) {
        struct cover cover = cover_list_at(&covers->progress, i);
        bool is_last = i + 1 == covers->progress.count;
        old_waits_add(
            &ledger->streams[heir].old_waits,
            (struct old_wait){cover.wait, stream, LESSER(from, cover.point - 1), cover.point, is_last});
        from = cover.point;
    }
    effort_release(ledger->effort, covers->progress.count * sizeof(struct cover));
    cover_list_free(&covers->progress);
}

static void close_account(struct wait_ledger *ledger, struct account *account, uint32_t stream, uint32_t heir)
{
    make_waits_old(ledger, &account->documented, stream, heir);
    make_waits_old(ledger, &account->incidental, stream, heir);
    ledger->streams[heir].old_reach = GREATER(ledger->streams[heir].old_reach, reach_of(account));
    map_put(&ledger->account_numbers, account_key(stream, account->thread), 0);
    effort_release(ledger->effort, 2 * sizeof *account);
}

void wait_ledger_retire_thread(struct wait_ledger *ledger, uint32_t thread)
{
    ledger->is_thread_retired[thread] = true;
}

static bool is_all_covered(const struct stream_accounts *accounts, uint32_t last_point)
{
    array_each (account, &accounts->accounts) {
        if (reach_of(account) >= last_point)
            return true;
    }
    return accounts->old_reach >= last_point;
}

// The process's end would widen the kept wait in any case.
static bool settle_own(struct wait_ledger *ledger, struct account *own, struct stream_point end,
                       uint32_t index, bool is_pressed)
{
    if (own->permanent_point >= end.point)
        return true;
    remember_if_kept(ledger, own, own->documented.furthest);
    struct cover cover = own->kept.point < end.point && is_pressed ? own->documented.furthest : own->kept;
    if (cover.point >= end.point)
        keep_wait_for(ledger, cover.wait, end.stream, end.point, (struct need){index, 0, REASON_TOO_TANGLED});
    return cover.point >= end.point;
}

uint32_t wait_ledger_settle(struct wait_ledger *ledger, struct stream_point end, uint32_t index,
                            bool is_pressed)
{
    const struct stream_accounts *accounts = &ledger->streams[end.stream];
    uint32_t issuer = accounts->issuer;
    if (issuer != 0 && issuer != SEVERAL_THREADS && !ledger->is_thread_retired[issuer - 1]) {
        struct account *own = find_account(ledger, end.stream, issuer - 1);
        if (accounts->is_heir || (own && settle_own(ledger, own, end, index, is_pressed)))
            return issuer;
        if (!is_pressed)
            return NOT_SETTLED;
    }
    return is_all_covered(accounts, end.point) ? SEVERAL_THREADS : NOT_SETTLED;
}

// As the thread has got past that work already, its next wait is no step into the unknown.
static void pass_reach_on(struct wait_ledger *ledger, const struct account *closed, uint32_t heir)
{
    struct account *account = find_account(ledger, heir, closed->thread);
    if (!account)
        account = open_account(ledger, heir, closed->thread);
    if (closed->documented.furthest.point > account->documented.furthest.point)
        account->documented.furthest = closed->documented.furthest;
    if (closed->incidental.furthest.point > account->incidental.furthest.point)
        account->incidental.furthest = closed->incidental.furthest;
}

static void pass_blind_needs_on(struct wait_ledger *ledger, uint32_t stream, uint32_t heir)
{
    struct stream_accounts *accounts = &ledger->streams[stream];
    if (stream == heir || accounts->blind_needs.count == 0)
        return;
    const struct blind_need *last = array_last(&accounts->blind_needs);
    add_blind_need(ledger, (struct work_span){heir, accounts->first_work, last->last_so_far}, last->need);
    effort_release(ledger->effort, accounts->blind_needs.count * sizeof *last);
    array_free(&accounts->blind_needs);
}

void wait_ledger_merge(struct wait_ledger *ledger, struct stream_point end, uint32_t heir, uint32_t owner)
{
    struct stream_accounts *merged = &ledger->streams[end.stream];
    struct stream_accounts *into = &ledger->streams[heir];
    __typeof__(merged->accounts) closed = merged->accounts;
    merged->accounts = (__typeof__(closed)){0};
    array_each (account, &closed)
        close_account(ledger, account, end.stream, heir);
    array_each (account, &closed) {
        if (!ledger->is_thread_retired[account->thread] && account->thread + 1 != owner)
            pass_reach_on(ledger, account, heir);
    }
    array_free(&closed);
    if (merged != into)
        old_waits_move(&into->old_waits, &merged->old_waits);
    pass_blind_needs_on(ledger, end.stream, heir);
    list_as_covered(ledger, heir);
    into->old_reach = GREATER(into->old_reach, end.point);
    into->first_work = LESSER(into->first_work, merged->first_work);
    into->issuer = owner;
    into->is_heir = true;
}

static void close_old_threads_accounts(struct wait_ledger *ledger, uint32_t stream)
{
    struct stream_accounts *accounts = &ledger->streams[stream];
    size_t kept = 0;
    effort_spend(ledger->effort, accounts->accounts.count, STEPS_TO_VISIT_AN_ACCOUNT);
    array_each (account, &accounts->accounts) {
        if (ledger->is_thread_retired[account->thread]) {
            close_account(ledger, account, stream, stream);
            continue;
        }
        accounts->accounts.items[kept++] = *account;
        map_put(&ledger->account_numbers, account_key(stream, account->thread), (uint32_t)kept);
    }
    accounts->accounts.count = kept;
}

void wait_ledger_tidy(struct wait_ledger *ledger)
{
    size_t kept = 0;
    array_each (stream, &ledger->covered_streams) {
        if (ledger->heirs[*stream] != 0)
            continue;
        close_old_threads_accounts(ledger, *stream);
        ledger->covered_streams.items[kept++] = *stream;
    }
    ledger->covered_streams.count = kept;
}
