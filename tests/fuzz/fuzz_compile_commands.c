// An input is a compile_commands.json, and after a NUL the options file "flags.rsp". Both are also read as
// the flags that a user gives. Whatever they hold, libclang must get only flags that read headers or define
// macros.
#include <string.h>

#include "advisor/flags/compile_commands.h"
#include "fuzzing.h"
#include "support/path.h"
#include "support/words.h"

#define HARMLESS_SWITCHES "-D?* -U?* -pthread -fsigned-char -funsigned-char -fshort-enums -fms-extensions"

static const char *const seed_commands[] = {
    "nvcc -Ia,b -isystem=c -D A=1,B -UC --pre-include first.h -x cu -std=c++17 --default-stream per-thread",
    "ccache c++ -fplugin=a.so -Xclang -load -Xclang a.so -fpass-plugin=a.so -B. --ld-path=a -specs=a "
    "-wrapper a",
    "nvcc -o a.o -MD -MF a.d -MJ a.json -save-temps -ftime-trace -fmodules -fmodules-cache-path=a "
    "-Wp,-MD,a.d",
    "nvcc -Xcompiler=-fopenmp,-include,-fplugin=a.so -Xcompiler '-I -Xclang' -ccbin a -optf flags.rsp",
    "cc @flags.rsp --config a.cfg -include-pch a.pch -imacros @flags.rsp -std=c11 -x c -ivfsoverlay a "
    "-pthread",
};

void fuzz_add_seeds(input_list *seeds)
{
    for (size_t i = 0; i < COUNT_OF(seed_commands); i++) {
        struct text seed = {0};
        text_format(&seed,
                    "[{\"directory\": \"%s\", \"file\": \"main.cu\", \"command\": \"%s\"},\n"
                    " {\"directory\": \"/old/tree/build\", \"file\": \"../main.cu\", \"arguments\": "
                    "[\"nvcc\", \"-I../a\"]}]",
                    i == 0 ? "absent" : ".", seed_commands[i]);
        text_append_bytes(&seed, "", 1);
        text_append(&seed, seed_commands[(i + 1) % COUNT_OF(seed_commands)]);
        array_push(seeds, seed);
    }
}

// Returns how many words the flag has, or 0 if it is not known to be harmless. A path must not look like
// another flag, or like an options file.
static size_t harmless_words(const char *const *words, size_t count)
{
    if (matches_any(words[0], HARMLESS_SWITCHES))
        return 1;
    if (count >= 2 && matches_any(words[0], "-I -isystem -iquote -idirafter"))
        return matches_any(words[1], "[-@]*") ? 0 : 2;
    bool includes = count >= 4 && same_string(words[0], "-Xclang") &&
                    matches_any(words[1], "-include -imacros") && same_string(words[2], "-Xclang");
    return includes && !matches_any(words[3], "[-@]*") ? 4 : 0;
}

static void require_harmless(const struct build_flags *flags)
{
    for (size_t i = 0; i < flags->for_parser.count;) {
        size_t words = harmless_words(flags->for_parser.items + i, flags->for_parser.count - i);
        fuzz_require(words > 0, "%s would reach libclang", flags->for_parser.items[i]);
        i += words;
    }
    fuzz_require(!flags->language || matches_any(flags->language, "c c++ cuda"), "the language is %s",
                 flags->language);
    const char *const standards[] = {flags->c_standard, flags->cpp_standard};
    for (size_t i = 0; i < COUNT_OF(standards); i++)
        fuzz_require(!standards[i] ||
                         matches_any(standards[i], "-std=c?? -std=gnu?? -std=c++?? -std=gnu++??"),
                     "the standard is %s", standards[i]);
}

static void read_database(struct arena *arena, const char *path)
{
    struct compile_commands commands;
    struct error error;
    if (!compile_commands_load(arena, &commands, path, &error))
        return;
    struct compiled_file file = {path_resolve(arena, fuzz_path("main.cu")), "/old/tree/main.cu", "app"};
    struct build_flags flags = {0};
    compile_commands_flags(arena, &commands, &file, &flags);
    require_harmless(&flags);
    build_flags_free(&flags);
    compile_commands_free(&commands);
}

static void require_quotes_to_keep(struct arena *arena, const char *line, const string_array *words)
{
    string_array again = {0};
    bool is_same = split_words(arena, quote_line(arena, line), &again) && again.count == words->count;
    for (size_t i = 0; is_same && i < words->count; i++)
        is_same = same_string(again.items[i], words->items[i]);
    fuzz_require(is_same, "quoting changes the words of %s", line);
    array_free(&again);
}

static void read_given_flags(struct arena *arena, const char *line)
{
    string_array words = {0};
    if (split_words(arena, line, &words))
        require_quotes_to_keep(arena, line, &words);
    for (int is_nvcc = 0; is_nvcc <= 1; is_nvcc++) {
        struct build_flags flags = {0};
        build_flags_read(arena, &flags, &words, is_nvcc, &(struct build_place){fuzz_path(".")});
        require_harmless(&flags);
        build_flags_free(&flags);
    }
    array_free(&words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *database = arena_substring(&arena, size > 0 ? (const char *)data : "", size);
    const char *options = database + LESSER(strlen(database) + 1, size);
    fuzz_write(fuzz_path("main.cu"), "", 0);
    fuzz_write(fuzz_path("flags.rsp"), options, strlen(options));
    fuzz_write(fuzz_path(COMPILE_COMMANDS_NAME), database, strlen(database));
    read_database(&arena, fuzz_path(COMPILE_COMMANDS_NAME));
    read_given_flags(&arena, database);
    read_given_flags(&arena, options);
    arena_free(&arena);
    return 0;
}
