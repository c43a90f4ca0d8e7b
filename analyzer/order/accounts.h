// The wait ledger's books, for its own files alone: for each stream, how far each thread's waits covered it.
#pragma once

#include "analyzer/order/cover_list.h"
#include "analyzer/order/old_waits.h"
#include "analyzer/order/wait_ledger.h"
#include "support/map.h"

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
    uint32_t last_so_far; // the last work of this need and of those before it
};

struct stream_accounts {
    ARRAY(struct account) accounts;
    ARRAY(struct blind_need) blind_needs;
    struct old_waits old_waits;
    uint32_t old_reach;  // the furthest point that those covered
    uint32_t first_work; // the index of its first operation
    uint32_t issuer;     // the one thread that puts work into the stream, counted from 1, or SEVERAL_THREADS
    bool is_covered;     // so it is among `covered_streams`
    bool is_heir;        // so its issuer, if it has just one, needs nothing more of it
};

struct wait_ledger {
    const struct recording *recording;
    const uint32_t *heirs;
    struct verdicts *verdicts;
    struct effort *effort;
    struct map account_numbers; // by stream and thread, counted from 1
    struct stream_accounts *streams;
    bool *is_thread_retired;
    id_array covered_streams; // each once
    id_array changes;         // a stream for each of the last times that one was covered further
    size_t forgotten_changes; // before those
    size_t *changes_required; // by thread
};

static inline uint64_t account_key(uint32_t stream, uint32_t thread)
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

static inline void remember_if_kept(const struct wait_ledger *ledger, struct account *account,
                                    struct cover cover)
{
    if (cover.point > account->kept.point &&
        wait_verdict_of(ledger->verdicts, cover.wait)->state != VERDICT_NEEDLESS)
        account->kept = cover;
}

void list_as_covered(struct wait_ledger *ledger, uint32_t stream);
struct account *open_account(struct wait_ledger *ledger, uint32_t stream, uint32_t thread);
void add_blind_need(struct wait_ledger *ledger, struct work_span work, struct need need);

// The wait stays, for the stream's work up to this point.
void keep_wait_for(struct wait_ledger *ledger, uint32_t wait, uint32_t stream, uint32_t point,
                   struct need need);
