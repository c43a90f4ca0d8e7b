#include "cli/common/spool_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "analyzer/model/calls.h"
#include "cli/common/calibration.h"
#include "cli/common/cli.h"
#include "report/common/terminal.h"
#include "spool_format.h"
#include "store/database.h"
#include "store/destination.h"
#include "store/import.h"
#include "store/limits.h"
#include "store/spool_reader.h"
#include "support/path.h"
#include "support/units.h"
#include "support/words.h"
#include "support/write_failure.h"

#define FOLDER_MARK ".spool-"
#define NOTE_NAME "run"

static const char *host_name(struct arena *arena)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return arena_string(arena, host);
}

// As in `env API_TOKEN=… ./app`, or `--password=…`.
static const char *without_secret(struct arena *arena, const char *word)
{
    static const char *const signs[] = {"*token*", "*secret*",  "*passw*", "*credential*", "*auth*",
                                        "*key",    "*key[_-]*", "*pass",   "*pwd"};
    const char *name = arena_substring(arena, word, strcspn(word, "="));
    for (size_t i = 0; strchr(word, '=') && i < COUNT_OF(signs); i++) {
        if (fnmatch(signs[i], name, FNM_CASEFOLD) == 0)
            return arena_format(arena, "%s=...", name);
    }
    return word;
}

static int create_file(struct arena *arena, const char *folder, const char *name)
{
    return open(path_join(arena, folder, name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool mark_as_whole(struct arena *arena, const char *folder)
{
    int file = create_file(arena, folder, SPOOL_WHOLE_NAME);
    return file >= 0 && close(file) == 0;
}

// The time, the host, the folder and the command line, each with a NUL after it.
static bool write_note(struct arena *arena, const char *folder, char **command)
{
    const char *here = path_resolve(arena, ".");
    int file = create_file(arena, folder, NOTE_NAME);
    if (file < 0)
        return false;
    bool written = dprintf(file, "%lld%c%s%c%s%c", (long long)time(NULL), '\0', host_name(arena), '\0',
                           here ? here : "", '\0') > 0;
    for (char **word = command; written && *word; word++)
        written =
            dprintf(file, "%s%c", quote_word(arena, without_secret(arena, *word)), word[1] ? ' ' : '\0') > 0;
    return close(file) == 0 && written;
}

static void read_note(const char *folder, struct recording *recording)
{
    struct text note = {0};
    struct run *run = recording->runs.items;
    const char *unix_time = "0";
    const char **fields[] = {&unix_time, &run->host, &run->folder, &run->command};
    file_read(path_join(&recording->arena, folder, NOTE_NAME), &note);
    for (size_t i = 0, offset = 0; i < COUNT_OF(fields) && offset < note.count; i++) {
        *fields[i] = arena_string(&recording->arena, note.items + offset);
        offset += strlen(*fields[i]) + 1;
    }
    run->unix_time = strtoull(unix_time, NULL, 10);
    text_free(&note);
}

// Beside the recording there is room, and that the place can be written is known before the run.
const char *spool_folder_make(struct arena *arena, const char *output, char **command)
{
    char *pattern = arena_format(arena, "%s" FOLDER_MARK "XXXXXX", output);
    const char *folder = mkdtemp(pattern) ? path_resolve(arena, pattern) : NULL;
    if (folder && write_note(arena, folder, command) && mark_as_whole(arena, folder))
        return folder;
    int cause = errno;
    complain("cannot write in %s: %s; %s", path_folder(arena, output), strerror(cause),
             write_failure_advice(cause));
    if (folder)
        spool_folder_remove(folder);
    return NULL;
}

int spool_folder_stop_cause(const char *folder)
{
    int cause = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (starts_with(entry->d_name, SPOOL_STOPPED_PREFIX))
            cause = (int)strtol(entry->d_name + strlen(SPOOL_STOPPED_PREFIX), NULL, 10);
    }
    if (listing)
        closedir(listing);
    return cause;
}

// A whole process may be missing, which the others could have relied on.
static void note_stop(struct recording *recording, int cause)
{
    array_each (process, &recording->processes)
        process->flags |= PROCESS_HAS_GAPS;
    if (recording->messages.count == MOST_MESSAGES)
        recording->messages.count--;
    array_push(&recording->messages,
               arena_format(&recording->arena,
                            "recording stopped before the program did (%s): %s, and record again",
                            cause == ENOSPC ? "the disk has too little room" : strerror(cause),
                            write_failure_advice(cause)));
}

bool spool_folder_import(const char *folder, struct recording *recording, struct error *error)
{
    read_note(folder, recording);
    bool imported = spool_import(folder, recording, error);
    int cause = spool_folder_stop_cause(folder);
    if (cause != 0)
        note_stop(recording, cause);
    array_each (message, &recording->messages)
        print_line(stderr, "cuadvise: %s", *message);
    return imported;
}

bool recording_has_calls(const struct recording *recording)
{
    array_each (event, &recording->events) {
        if (event_is_call(event))
            return true;
    }
    return false;
}

static const char *describe_end(const struct recording *recording)
{
    array_each (process, &recording->processes) {
        if ((process->flags & (PROCESS_CUT_SHORT | PROCESS_ENDS_EARLY)) == PROCESS_CUT_SHORT)
            return ", of a run that was cut short,";
    }
    return "";
}

bool spool_folder_save(struct recording *recording, const char *output, struct error *error)
{
    if (same_string(recording->runs.items[0].host, host_name(&recording->arena)))
        calibration_add(recording);
    const char *path = destination_find(&recording->arena, output, error);
    if (!path || !recording_save(recording, path, error))
        return false;
    complain("recorded %zu event%s%s in %s; next: cuadvise analyze%s", recording->events.count,
             PLURAL(recording->events.count), describe_end(recording), output,
             recording_option(&recording->arena, output));
    return true;
}

void spool_folder_remove(const char *folder)
{
    struct arena arena = {0};
    unlink(path_join(&arena, folder, NOTE_NAME));
    unlink(path_join(&arena, folder, SPOOL_WHOLE_NAME));
    unlink(arena_format(&arena, "%s/" SPOOL_STOPPED_PREFIX "%d", folder, spool_folder_stop_cause(folder)));
    arena_free(&arena);
    spool_remove(folder);
}

const char *spool_folder_output(struct arena *arena, const char *folder)
{
    const char *mark = NULL;
    for (const char *next = folder; (next = strstr(next, FOLDER_MARK)); next++)
        mark = next;
    return mark && mark > folder && mark[-1] != '/' ? arena_substring(arena, folder, (size_t)(mark - folder))
                                                    : NULL;
}

void spool_folder_mention_leftovers(const char *output)
{
    struct arena arena = {0};
    const char *prefix = arena_format(&arena, "%s" FOLDER_MARK, path_name(output));
    DIR *listing = opendir(path_folder(&arena, output));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *folder =
            arena_format(&arena, "%.*s%s", (int)(path_name(output) - output), output, entry->d_name);
        if (starts_with(entry->d_name, prefix))
            print_line(stderr, "cuadvise: an unfinished run left its data here: cuadvise import %s",
                       quote_word(&arena, folder));
    }
    if (listing)
        closedir(listing);
    arena_free(&arena);
}
