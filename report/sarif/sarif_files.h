// Names files as a checkout of the repository sees them, wherever the recording was made.
//
// The root is that of the Git repository which holds the current folder, or else the sources. Without either,
// it is the current folder, or the nearest above that holds the sources. A file outside has an absolute URI.
#pragma once

#include "report/sarif/sarif_regions.h"

struct sarif_files {
    const struct recording *recording;
    const struct sources *sources;
    const char *root;
    struct arena arena;
    ARRAY(struct encoded_source) used; // the sources that the log has regions in
    struct map used_numbers;           // counted from 1, by path
    id_array modules;                  // the names of those that the log has addresses in
    struct map module_numbers;         // counted from 1, by name
};

void sarif_files_init(struct sarif_files *files, const struct recording *recording,
                      const struct sources *sources);
void sarif_files_free(struct sarif_files *files);

// The source on this machine for a file of the recording, or NULL.
const struct source *sarif_files_find(const struct sarif_files *files, uint32_t file);

// Notes that the log has a region in this source.
struct encoded_source sarif_files_use(struct sarif_files *files, const struct source *source);

// Where a frame's module stands among the run's addresses. It is added if it is new.
size_t sarif_module_index(struct sarif_files *files, uint32_t module);

// The artifactLocation of a source on this machine, and of a path on the recording's.
json_t *sarif_source_artifact(const struct sarif_files *files, const struct source *source);
json_t *sarif_recorded_artifact(const struct sarif_files *files, const char *path);

// Sets the run's properties that say where the root is, how the used sources are encoded, and which modules
// have addresses.
void sarif_files_describe(const struct sarif_files *files, json_t *run);
