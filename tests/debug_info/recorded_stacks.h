// Builds programs against the stand-in, and spells out the stacks of their recorded waits.
#pragma once

#include "analyzer/model/calls.h"
#include "harmless/harness.h"
#include "support/path.h"

#define WITH_STANDIN " -fPIC -Wl,--no-as-needed \"$STANDIN\" -Wl,-rpath,\"$PWD\" "

// A line for each wait in cuadvise.db, such as "inner:3 main:9". It has the program's named frames up to
// `main` that have all of these flags.
static inline const char *stacks_of_waits(unsigned frame_flags)
{
    const struct recording *recording = recorded();
    const char *text = "";
    array_each (event, &recording->events) {
        if (!event_is_explicit_wait(event))
            continue;
        const char *separator = "";
        for (size_t depth = 0; depth < stack_depth(recording, event->stack); depth++) {
            const struct frame *frame = stack_frame_at(recording, event->stack, depth);
            const char *name = recording->names.items[frame->function];
            bool is_systems = frame->line == 0 && !(frame->flags & FRAME_IN_EXECUTABLE);
            if (name[0] == '\0' || is_systems || (frame->flags & frame_flags) != frame_flags)
                continue;
            text = arena_format(&scratch_arena, "%s%s%.*s:%u", text, separator, (int)strcspn(name, "("), name,
                                frame->line);
            separator = " ";
            if (same_string(name, "main"))
                break;
        }
        text = arena_format(&scratch_arena, "%s\n", text);
    }
    return text;
}
