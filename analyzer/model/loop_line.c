#include "analyzer/model/loop_line.h"

#include <string.h>

#include "analyzer/model/calls.h"
#include "analyzer/model/places.h"
#include "support/path.h"

enum {
    LARGEST_SOURCE_BYTES = 16 << 20,
    TAB_COLUMNS = 8,
};

// A function that all the calls come through, and the lines in it that they do.
struct shared_function {
    const struct frame *first;
    uint32_t last_line;
};

typedef ARRAY(struct shared_function) shared_functions;

// The outermost first.
static shared_functions users_frames(const struct recording *recording, uint32_t stack)
{
    shared_functions frames = {0};
    for (size_t depth = stack_depth(recording, stack); depth-- > 0;) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        if (stack_frame_is_users(recording, stack, depth))
            array_push(&frames, (struct shared_function){frame, frame->line});
    }
    return frames;
}

// Below the first function in which the lines differ, nothing is shared.
static void keep_shared(shared_functions *shared, const shared_functions *other)
{
    size_t count = 0;
    for (bool is_one_line = true; is_one_line && count < LESSER(shared->count, other->count); count++) {
        struct shared_function *own = &shared->items[count];
        const struct frame *frame = other->items[count].first;
        if (frame->function != own->first->function || frame->file != own->first->file)
            break;
        is_one_line = frame->line == own->first->line;
        own->first = frame->line < own->first->line ? frame : own->first;
        own->last_line = GREATER(own->last_line, frame->line);
    }
    shared->count = count;
}

static shared_functions find_shared_functions(const struct recording *recording, const id_array *events)
{
    shared_functions shared = {0};
    array_each (index, events) {
        const struct event *event = &recording->events.items[*index];
        if (!event_is_call(event) || event->thread != recording->events.items[events->items[0]].thread)
            continue;
        shared_functions frames = users_frames(recording, event->stack);
        if (!shared.items) {
            shared = frames;
            continue;
        }
        if (frames.count > 0)
            keep_shared(&shared, &frames);
        array_free(&frames);
    }
    return shared;
}

// Empty if the file is gone, or has changed.
static string_array read_lines(struct arena *arena, const struct source_file *file)
{
    struct text contents = {0};
    string_array lines = {0};
    if (!(file->flags & FILE_IS_STALE) && file_read_up_to(file->path, LARGEST_SOURCE_BYTES, &contents) &&
        same_string(content_hash(arena, &contents), file->hash)) {
        for (size_t start = 0; start < contents.count;) {
            const char *line = contents.items + start;
            const char *end = memchr(line, '\n', contents.count - start);
            array_push(&lines, arena_substring(arena, line, strcspn(line, "\r\n")));
            start = end ? (size_t)(end - contents.items) + 1 : contents.count;
        }
    }
    text_free(&contents);
    return lines;
}

static const char *code_of(const char *line)
{
    return line + strspn(line, " \t");
}

// A line that says nothing about the nesting counts as deeper than any.
static size_t indentation_of(const char *line)
{
    if (code_of(line)[0] == '\0' || strchr("#/*{})", code_of(line)[0]))
        return SIZE_MAX;
    size_t columns = 0;
    for (; line < code_of(line); line++)
        columns += *line == '\t' ? TAB_COLUMNS - columns % TAB_COLUMNS : 1;
    return columns;
}

static bool starts_loop(const char *line)
{
    const char *code = code_of(line);
    return find_word(code, "for") == code || find_word(code, "while") == code ||
           find_word(code, "do") == code;
}

static uint32_t find_loop_around(const string_array *lines, uint32_t first, uint32_t last)
{
    size_t least = SIZE_MAX;
    for (uint32_t line = last <= lines->count ? last : 0; line > 0 && least > 0; line--) {
        const char *text = lines->items[line - 1];
        if (indentation_of(text) < least && line <= first && starts_loop(text))
            return line;
        least = LESSER(least, indentation_of(text));
    }
    return 0;
}

struct loop_line loop_line_find(struct arena *arena, const struct recording *recording,
                                const id_array *events)
{
    shared_functions shared = find_shared_functions(recording, events);
    struct loop_line loop = {shared.count > 0 ? array_last(&shared)->first : NULL, .text = ""};
    for (size_t i = shared.count; i-- > 0 && loop.line == 0;) {
        const struct frame *frame = shared.items[i].first;
        struct arena scratch = {0};
        string_array lines = read_lines(&scratch, &recording->files.items[frame->file]);
        uint32_t line = find_loop_around(&lines, frame->line, shared.items[i].last_line);
        if (line != 0 && lines.items)
            loop = (struct loop_line){frame, line, arena_string(arena, lines.items[line - 1])};
        array_free(&lines);
        arena_free(&scratch);
    }
    array_free(&shared);
    return loop;
}

const char *loop_line_name(struct arena *arena, const struct recording *recording, struct loop_line loop)
{
    if (loop.line != 0)
        return arena_format(arena, "the loop at %s:%u", shown_path(recording, loop.frame->file), loop.line);
    return loop.frame ? arena_format(arena, "the loop around %s", frame_place(arena, recording, loop.frame))
                      : "the loop";
}
