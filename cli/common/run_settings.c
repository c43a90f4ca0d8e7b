#include "cli/common/run_settings.h"

#include <inttypes.h>

#include "analyzer/forecast/run_plan.h"
#include "analyzer/model/places.h"
#include "cli/common/cli.h"
#include "support/characters.h"
#include "support/path.h"
#include "support/text.h"

enum {
    LONGEST_FIELD = 160 // so that the setting stays below Linux's 128 KiB
};

const char *run_library(struct arena *arena)
{
    const char *library = installed_path(arena, LIBRARY_PATH "/libcuadvise-fixer.so");
    if (path_is_file(library))
        return library;
    complain("this build cannot fix a program as it runs, as %s is missing: build cuadvise where the CUDA "
             "Toolkit is installed",
             library);
    return NULL;
}

// The text comes from a recording, and goes to a terminal.
static void append_field(struct text *setting, const char *field)
{
    text_append(setting, ",");
    for (size_t i = 0; field[i] && i < LONGEST_FIELD;) {
        struct character character = character_at(&field[i]);
        if (character_is_control(character) || field[i] == ';')
            text_append(setting, "?");
        else
            text_append_bytes(setting, &field[i], character.length);
        i += character.length;
    }
}

static void append_site(struct arena *arena, struct text *setting, const struct recording *recording,
                        const struct run_site *site)
{
    text_format(setting, ";%x,%" PRIx64, site->fixes, site->call->offset);
    append_field(setting, path_name(recording->names.items[site->call->module]));
    append_field(setting, frame_place(arena, recording, site->shown));
}

const char *run_sites_text(struct arena *arena, const struct analysis *analysis, unsigned fixes,
                           int64_t *saving_ns)
{
    struct run_plan plan = run_plan_make(analysis, fixes);
    struct text text = {0};
    array_each (site, &plan.sites)
        append_site(arena, &text, analysis->recording, site);
    if (saving_ns)
        *saving_ns = run_plan_saving_ns(&plan, analysis);
    const char *sites = arena_string(arena, text_string(&text));
    text_free(&text);
    run_plan_free(&plan);
    return sites;
}

const char *run_plan_setting(struct arena *arena, const struct run_choices *choices, const char *sites)
{
    unsigned everywhere = choices->tries_everywhere ? choices->fixes : 0;
    if (everywhere == 0 && sites[0] == '\0')
        return NULL;
    return arena_format(arena, RUN_PLAN_VARIABLE "=%x,%x,%x,%" PRIx64 ",%x%s", RUN_PLAN_VERSION,
                        choices->fixes, everywhere, choices->kept_bytes, choices->is_quiet, sites);
}
