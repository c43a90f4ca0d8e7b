// check_findings RECORDING SOURCE [FUNCTION]: exits with 0 if the recording is of this source, and shows what
// that states, in all or in one function.
#include <stdio.h>

#include "analyzer/findings/analyze.h"
#include "analyzer/model/helper_threads.h"
#include "expectations.h"
#include "store/database.h"
#include "support/path.h"

static bool is_recording_of(struct recording *recording, const char *source_path)
{
    struct text source = {0};
    file_read(source_path, &source);
    const char *hash = content_hash(&recording->arena, &source);
    text_free(&source);
    array_each (file, &recording->files) {
        if (same_string(file->hash, hash))
            return true;
    }
    fprintf(stderr, "%s has changed since it was recorded: run scripts/gpu-check --update\n", source_path);
    return false;
}

int main(int count, char **arguments)
{
    struct recording recording;
    struct analysis analysis;
    struct error error = {"usage: check_findings RECORDING SOURCE [FUNCTION]"};
    if (count < 3 || count > 4 || !recording_load(&recording, arguments[1], &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    helper_threads_borrow_frames(&recording);
    analysis_run(&analysis, &recording);
    bool holds = is_recording_of(&recording, arguments[2]) &&
                 check_expectations(&analysis, arguments[2], arguments[3]) == 0;
    analysis_free(&analysis);
    recording_free(&recording);
    return holds ? 0 : 1;
}
