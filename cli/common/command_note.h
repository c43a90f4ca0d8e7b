// Remembers what `record` ran, so that `verify` can run it again. Recordings get passed around, so none may
// make us run a command: the note lies in the user's own cache, under the hash of the recording's file.
#pragma once

#include "verifier/request.h"

// Without a cache that can be written, there is no note.
void command_note_save(const char *recording_path, char **words, int exit_status);

// False if this user has not made this recording here. The caller frees the array of words.
bool command_note_load(struct arena *arena, const char *recording_path, struct noted_command *command);
