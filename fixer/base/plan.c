#include "fixer/base/plan.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIX_COUNT = 4
};

struct plan plan = {.elsewhere.label = "unrecorded lines"};

static atomic_uint fixes_on;
static atomic_uint pause_count;
static _Atomic(const char *) reasons[FIX_COUNT];

static const char *next_field(char **fields)
{
    const char *field = strsep(fields, ",");
    return field ? field : "";
}

static uint64_t next_number(char **fields)
{
    return strtoull(next_field(fields), NULL, 16);
}

static void read_site(char *fields)
{
    struct site *site = &plan.sites[plan.site_count++];
    site->fixes = next_number(&fields) & plan.enabled;
    site->offset = next_number(&fields);
    site->module = next_field(&fields);
    site->label = fields ? fields : "";
    plan.fixes_at_sites |= site->fixes;
}

bool plan_read(void)
{
    const char *value = getenv(RUN_PLAN_VARIABLE);
    plan.text = value ? strdup(value) : NULL;
    char *rest = plan.text;
    char *settings = strsep(&rest, ";");
    if (next_number(&settings) != RUN_PLAN_VERSION)
        return false;
    plan.enabled = next_number(&settings);
    plan.elsewhere.fixes = next_number(&settings) & plan.enabled;
    plan.most_kept_bytes = next_number(&settings);
    plan.is_quiet = next_number(&settings);
    while (rest && plan.site_count < MOST_RUN_SITES)
        read_site(strsep(&rest, ";"));
    fixes_on = plan.elsewhere.fixes | plan.fixes_at_sites;
    // A free is a wait too.
    if (fixes_on & FIX_ALLOCATIONS)
        fixes_on |= plan.enabled & FIX_WAITS;
    return true;
}

bool fix_is_on(enum run_fix fix)
{
    return fixes_on & fix && pause_count == 0;
}

void fixes_turn_off(unsigned fixes, const char *reason)
{
    unsigned were_on = fixes_on & fixes ? atomic_fetch_and(&fixes_on, ~fixes) & fixes : 0;
    for (size_t i = 0; i < FIX_COUNT; i++) {
        if (were_on & 1U << i)
            reasons[i] = reason;
    }
}

const char *fix_why_off(enum run_fix fix)
{
    return reasons[__builtin_ctz(fix)];
}

void fixes_pause(void)
{
    pause_count++;
}

void fixes_resume(void)
{
    for (unsigned count = pause_count;
         count > 0 && !atomic_compare_exchange_weak(&pause_count, &count, count - 1);)
        continue;
}

void fixes_resume_all(void)
{
    pause_count = 0;
}

bool fixes_are_paused(void)
{
    return pause_count > 0;
}
