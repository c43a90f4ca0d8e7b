#include "cli/run/digest.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "cli/common/cache.h"
#include "cli/common/run_settings.h"
#include "support/path.h"
#include "support/words.h"

// The programs and the modules follow, and then the stamp again, which shows that the note is whole.
enum {
    STAMP_FIELD,
    SITES_FIELD,
    COMMAND_FIELD,
    TIME_FIELD,
    REPLACED_FIELD,
    PROGRAM_COUNT_FIELD,
    FIRST_LISTED_FIELD,
};

struct note_key {
    const char *name;
    const char *stamp; // changes with the recordings, and with cuadvise
};

static void add_stamp(struct text *stamp, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        text_format(stamp, "%ju %jd %jd.%ld ", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                    (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// The sites' labels are relative to the current folder.
static struct note_key key_of(struct arena *arena, const struct reading *reading, unsigned fixes)
{
    string_array paths = reading_list_paths(arena, reading);
    const char *folder = path_resolve(arena, ".");
    struct text subject = {0};
    struct text stamp = {0};
    text_format(&subject, "%x %s", fixes, folder ? folder : "");
    add_stamp(&stamp, "/proc/self/exe");
    array_each (path, &paths) {
        text_format(&subject, "\n%s", *path);
        add_stamp(&stamp, *path);
    }
    struct note_key key = {arena_format(arena, "run-%s", content_hash(arena, &subject)),
                           content_hash(arena, &stamp)};
    text_free(&subject);
    text_free(&stamp);
    array_free(&paths);
    return key;
}

static void save(const struct digest *digest, struct arena *arena, struct note_key key)
{
    string_array fields = {0};
    array_push(&fields, key.stamp);
    array_push(&fields, digest->sites);
    array_push(&fields, digest->command);
    array_push(&fields, arena_format(arena, "%" PRIu64, digest->unix_time));
    array_push(&fields, digest->replaced_module);
    array_push(&fields, arena_format(arena, "%zu", digest->programs.count));
    array_each (program, &digest->programs)
        array_push(&fields, *program);
    array_each (module, &digest->modules)
        array_push(&fields, *module);
    array_push(&fields, key.stamp);
    cache_save_note(arena, key.name, &fields);
    array_free(&fields);
}

static void take_fields(struct digest *digest, const string_array *fields)
{
    digest->sites = fields->items[SITES_FIELD];
    digest->command = fields->items[COMMAND_FIELD];
    digest->unix_time = strtoull(fields->items[TIME_FIELD], NULL, 10);
    digest->replaced_module = fields->items[REPLACED_FIELD];
    size_t program_count = strtoull(fields->items[PROGRAM_COUNT_FIELD], NULL, 10);
    for (size_t i = FIRST_LISTED_FIELD; i + 1 < fields->count; i++) {
        string_array *list = digest->programs.count < program_count ? &digest->programs : &digest->modules;
        array_push(list, fields->items[i]);
    }
}

static bool load(struct digest *digest, struct arena *arena, struct note_key key)
{
    string_array fields = cache_load_note(arena, key.name);
    bool is_current = fields.count > FIRST_LISTED_FIELD &&
                      same_string(fields.items[STAMP_FIELD], key.stamp) &&
                      same_string(*array_last(&fields), key.stamp);
    if (is_current)
        take_fields(digest, &fields);
    array_free(&fields);
    return is_current;
}

static void list_programs(struct digest *digest, struct arena *arena, const struct recording *recording)
{
    string_array words = {0};
    split_words(arena, digest->command, &words);
    if (words.count > 0)
        array_push(&digest->programs, path_name(words.items[0]));
    array_free(&words);
    array_each (process, &recording->processes)
        array_push(&digest->programs, arena_string(arena, path_name(process->executable)));
}

static void list_modules(struct digest *digest, struct arena *arena, const struct recording *recording)
{
    struct map seen = {0};
    array_each (frame, &recording->frames) {
        if (frame->module == 0 || frame->flags & FRAME_SCRIPT || map_get(&seen, frame->module))
            continue;
        map_put(&seen, frame->module, 1);
        array_push(&digest->modules, arena_string(arena, recording->names.items[frame->module]));
        if (frame->flags & FRAME_REPLACED)
            digest->replaced_module = *array_last(&digest->modules);
    }
    map_free(&seen);
}

static bool make(struct digest *digest, struct arena *arena, struct reading *reading, unsigned fixes)
{
    reading->hides_warnings = true;
    if (!reading_open(reading))
        return false;
    const struct recording *recording = &reading->recording;
    digest->sites = run_sites_text(arena, &reading->analysis, fixes, NULL);
    digest->command = arena_string(arena, recording->runs.items[0].command);
    digest->unix_time = recording->runs.items[0].unix_time;
    digest->replaced_module = "";
    list_programs(digest, arena, recording);
    list_modules(digest, arena, recording);
    reading_close(reading);
    return true;
}

bool digest_find(struct digest *digest, struct arena *arena, struct reading *reading, unsigned fixes)
{
    struct note_key key = key_of(arena, reading, fixes);
    *digest = (struct digest){0};
    if (load(digest, arena, key))
        return true;
    if (!make(digest, arena, reading, fixes))
        return false;
    save(digest, arena, key);
    return true;
}

// A launcher, a script or a link may stand for the program, so any word that names it counts.
static bool names_recorded_program(const struct digest *digest, struct arena *arena, char **command)
{
    for (char **word = command; *word; word++) {
        const char *resolved = path_resolve(arena, *word);
        array_each (program, &digest->programs) {
            if (same_string(*program, path_name(*word)) ||
                (resolved && same_string(*program, path_name(resolved))))
                return true;
        }
    }
    return command[0] == NULL;
}

static const char *changed_module(const struct digest *digest)
{
    array_each (module, &digest->modules) {
        struct stat status;
        if (stat(*module, &status) == 0 && (uint64_t)status.st_mtime > digest->unix_time)
            return *module;
    }
    return digest->replaced_module[0] ? digest->replaced_module : NULL;
}

const char *digest_why_stale(const struct digest *digest, struct arena *arena, char **command)
{
    if (!names_recorded_program(digest, arena, command))
        return arena_format(arena, "is of another program, `%s`", digest->command);
    const char *changed = changed_module(digest);
    return changed ? arena_format(arena, "is older than %s", changed) : NULL;
}

void digest_free(struct digest *digest)
{
    array_free(&digest->programs);
    array_free(&digest->modules);
}
