#include "advisor/parse/parser_trial.h"

#include "advisor/parse/clang_library.h"

static const char sample[] = "#include <cstdio>\n"
                             "#include <cuda_runtime.h>\n"
                             "__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }\n"
                             "void run(int *cells) { fill<<<1, 32>>>(cells); cudaDeviceSynchronize(); }\n";

bool parser_trial_load(struct parser_facts *facts, struct error *error)
{
    if (!clang_library_load(error))
        return false;
    *facts = (struct parser_facts){clang.version, clang.path, clang.resource_folder};
    return true;
}

static const char *first_error(struct arena *arena, CXTranslationUnit parsed)
{
    const char *message = NULL;
    for (unsigned i = 0; !message && i < clang.getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(parsed, i);
        if (clang_is_harmful(diagnostic))
            message = clang_take_string(arena, clang.getDiagnosticSpelling(diagnostic));
        clang.disposeDiagnostic(diagnostic);
    }
    return message;
}

const char *parser_trial_parse(struct arena *arena, const struct parse_settings *settings)
{
    struct CXUnsavedFile file = {"sample.cu", sample, sizeof sample - 1};
    string_array flags = {0};
    compile_flags_for(arena, settings, &(struct sources){0}, &(struct source){.path = file.Filename}, &flags);
    CXIndex index = clang.createIndex(0, 0);
    CXTranslationUnit parsed = clang.parseTranslationUnit(index, file.Filename, flags.items, (int)flags.count,
                                                          &file, 1, CXTranslationUnit_KeepGoing);
    const char *message = parsed ? first_error(arena, parsed) : "libclang gave up";
    if (parsed)
        clang.disposeTranslationUnit(parsed);
    clang.disposeIndex(index);
    array_free(&flags);
    return message;
}
