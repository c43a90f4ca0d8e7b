// The private folder that holds a run's data until it is a recording. It lies beside the output, and has a
// note of the run in it, so that it can be imported even if `record` is killed.
#pragma once

#include "store/recording.h"

// Returns its absolute path, or NULL with a message.
const char *spool_folder_make(struct arena *arena, const char *output, char **command);

// Imports the folder into a recording that recording_init made, and prints the collector's messages.
bool spool_folder_import(const char *folder, struct recording *recording, struct error *error);

// The errno for which the collector had to stop writing there, or 0.
int spool_folder_stop_cause(const char *folder);

// Whether the program made any call that was recorded.
bool recording_has_calls(const struct recording *recording);

// Adds this machine's costs if the run was on it, writes the recording, and says what comes next.
bool spool_folder_save(struct recording *recording, const char *output, struct error *error);

void spool_folder_remove(const char *folder);

// The recording that a folder was made for, going by its name. NULL if it has another kind of name.
const char *spool_folder_output(struct arena *arena, const char *folder);

// Tells the user of folders that were made for this output, and are still there.
void spool_folder_mention_leftovers(const char *output);
