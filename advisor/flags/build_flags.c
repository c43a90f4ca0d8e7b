#include "advisor/flags/build_flags.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "advisor/flags/mpi_headers.h"
#include "support/path.h"
#include "support/words.h"

enum {
    DEEPEST_NESTING = 8,
    MOST_OPTIONS_FILES = 256,     // each time that one is named
    MOST_OPTIONS_BYTES = 1 << 22, // in all of those
};

// What a command's options files may still come to.
struct allowance {
    size_t files;
    size_t bytes;
};

struct reader {
    struct arena *arena;
    struct build_flags *flags;
    const struct build_place *place;
    bool is_nvcc;
    int depth;
    struct allowance *allowance;
};

enum option_trait {
    JOINS_VALUE = 1 << 0, // as in -Iinclude
    TAKES_LIST = 1 << 1,
};

struct known_option {
    const char *name;
    const char *long_name; // nvcc's, or NULL
    unsigned traits;
    void (*take)(const struct reader *reader, const char *name, const char *value);
};

static void read_words(const struct reader *reader, const string_array *words);

bool is_system_folder(struct arena *arena, const char *folder)
{
    folder = path_resolve(arena, folder);
    if (!folder)
        return false;
    return matches_any(folder, "/usr/include /usr/include/* /usr/local/include /usr/local/include/*") ||
           path_is_file(arena_format(arena, "%s/cuda_runtime_api.h", folder)) ||
           path_is_file(arena_format(arena, "%s/../cuda_runtime_api.h", folder)) ||
           path_is_file(arena_format(arena, "%s/cupti.h", folder)) || is_mpi_folder(arena, folder);
}

static const char *locate(const struct reader *reader, const char *path)
{
    struct arena *arena = reader->arena;
    const struct build_place *place = reader->place;
    const char *as_built = path[0] == '/' ? path : arena_format(arena, "%s/%s", place->folder, path);
    const char *plain = path_join(arena, "", as_built);
    const char *in_tree =
        place->old_root ? path_inside(place->old_root, arena_format(arena, "%s/", plain)) : NULL;
    const char *found = in_tree ? path_resolve(arena, path_join(arena, place->new_root, in_tree)) : NULL;
    if (!found)
        found = path_resolve(arena, as_built);
    // A build folder that has been removed still says where "../include" is.
    return found ? found : plain;
}

static void add_pair(const struct reader *reader, const char *name, const char *value)
{
    array_push(&reader->flags->for_parser, name);
    array_push(&reader->flags->for_parser, value);
}

static void take_folder(const struct reader *reader, const char *name, const char *value)
{
    const char *folder = locate(reader, value);
    add_pair(reader, is_system_folder(reader->arena, folder) ? "-isystem" : name, folder);
}

static void take_macro(const struct reader *reader, const char *name, const char *value)
{
    array_push(&reader->flags->for_parser, arena_format(reader->arena, "%s%s", name, value));
}

// Clang's driver would swap the header for one that GCC has precompiled beside it, and fail to read that. A
// pipe or a device may have no end, and no value is to pass for a flag or an options file.
static void take_header(const struct reader *reader, const char *name, const char *value)
{
    const char *path = locate(reader, value);
    if (!path_is_file(path) && (access(path, F_OK) == 0 || strchr("-@", value[0]))) {
        array_push(&reader->flags->left_out, arena_format(reader->arena, "%s %s", name, value));
        return;
    }
    add_pair(reader, "-Xclang", name);
    add_pair(reader, "-Xclang", path_is_file(path) ? path : value);
}

// Older versions of libclang know the newest standards only by their working names.
static void take_standard(const struct reader *reader, const char *name, const char *value)
{
    const char *year = value + strspn(value, "cgnu+");
    const char *dialect = arena_substring(reader->arena, value, (size_t)(year - value));
    const char *flag = arena_format(reader->arena, "%s=%s", name, dialect);
    if (matches_any(dialect, "c++ gnu++") && matches_any(year, "98 0[3x] 1[147yz] 2[036abc]"))
        reader->flags->cpp_standard =
            arena_format(reader->arena, "%s%s", flag, matches_any(year, "2[36c]") ? "2b" : year);
    else if (matches_any(dialect, "c gnu") && matches_any(year, "89 9[09] 1[178] 2[3x]"))
        reader->flags->c_standard = arena_format(reader->arena, "%s%s", flag, year[0] == '2' ? "2x" : year);
    else
        array_push(&reader->flags->left_out, arena_format(reader->arena, "%s%s", flag, year));
}

static void take_language(const struct reader *reader, const char *name, const char *value)
{
    if (matches_any(value, "cu cuda"))
        reader->flags->language = "cuda";
    else if (matches_any(value, "c c++"))
        reader->flags->language = value;
    else
        array_push(&reader->flags->left_out, arena_format(reader->arena, "%s %s", name, value));
}

static void take_default_stream(const struct reader *reader, const char *name, const char *value)
{
    (void)name;
    if (same_string(value, "per-thread"))
        take_macro(reader, "-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

static void set_problem(const struct reader *reader, const char *subject, const char *problem)
{
    if (!reader->flags->problem)
        reader->flags->problem = arena_format(reader->arena, "%s %s", subject, problem);
}

// After a problem it goes no deeper, or a file that names itself many times would take for ever.
static void read_nested(struct reader reader, const char *subject, const char *line)
{
    string_array words = {0};
    if (++reader.depth > DEEPEST_NESTING)
        set_problem(&reader, subject, "is nested too deeply");
    else if (!split_words(reader.arena, line, &words))
        set_problem(&reader, subject, "has a quote that is not closed");
    else if (!reader.flags->problem || reader.depth == 1)
        read_words(&reader, &words);
    array_free(&words);
}

static void take_options_file(const struct reader *reader, const char *name, const char *value)
{
    (void)name;
    const char *path = locate(reader, value);
    const char *subject = arena_format(reader->arena, "the options file %s", path);
    struct text contents = {0};
    struct allowance *allowance = reader->allowance;
    if (allowance->files == 0) {
        set_problem(reader, subject, "is one too many");
    } else if (file_read_up_to(path, allowance->bytes, &contents)) {
        allowance->files--;
        allowance->bytes -= contents.count;
        read_nested(*reader, subject, without_byte_order_mark(text_string(&contents)));
    } else {
        set_problem(reader, subject, errno == EFBIG ? "is too large" : "cannot be read");
    }
    text_free(&contents);
}

// Commas in quotes or parentheses, and those after a backslash, belong to an item.
static void split_list(struct arena *arena, const char *list, string_array *items)
{
    struct text item = {0};
    bool is_quoted = false;
    int open_parentheses = 0;
    for (const char *next = list; *next; next++) {
        is_quoted ^= *next == '"';
        open_parentheses += is_quoted ? 0 : (*next == '(') - (*next == ')');
        if (*next == ',' && !is_quoted && open_parentheses <= 0) {
            array_push(items, arena_string(arena, text_string(&item)));
            text_free(&item);
            continue;
        }
        next += starts_with(next, "\\,");
        text_append_bytes(&item, next, 1);
    }
    array_push(items, arena_string(arena, text_string(&item)));
    text_free(&item);
}

// nvcc puts the items on the host compiler's command line, so one may be the value of another.
static void take_host_flags(const struct reader *reader, const char *name, const char *value)
{
    struct reader host_reader = *reader;
    host_reader.is_nvcc = false;
    string_array items = {0};
    struct text line = {0};
    split_list(reader->arena, value, &items);
    array_each (item, &items)
        text_format(&line, "%s ", *item);
    read_nested(host_reader, name, text_string(&line));
    text_free(&line);
    array_free(&items);
}

static const struct known_option known_options[] = {
    {"-I", "--include-path", JOINS_VALUE | TAKES_LIST, take_folder},
    {"-isystem", "--system-include", JOINS_VALUE | TAKES_LIST, take_folder},
    {"-iquote", NULL, JOINS_VALUE, take_folder},
    {"-idirafter", NULL, JOINS_VALUE, take_folder},
    {"-D", "--define-macro", JOINS_VALUE | TAKES_LIST, take_macro},
    {"-U", "--undefine-macro", JOINS_VALUE | TAKES_LIST, take_macro},
    {"-include", "--pre-include", TAKES_LIST, take_header},
    {"-imacros", NULL, 0, take_header},
    {"-std", "--std", 0, take_standard},
    {"-x", "--x", JOINS_VALUE, take_language},
    {"-default-stream", "--default-stream", 0, take_default_stream},
    {"-optf", "--options-file", TAKES_LIST, take_options_file},
    {"@", NULL, JOINS_VALUE, take_options_file},
    {"-Xcompiler", "--compiler-options", 0, take_host_flags},
};

// The length of the name, or 0 if the word is another option.
static size_t match_name(const char *word, const char *name, bool joins_value)
{
    bool matches = name && starts_with(word, name) && (joins_value || strcspn(word, "=") == strlen(name));
    return matches ? strlen(name) : 0;
}

static void take_value(const struct reader *reader, const struct known_option *option, const char *value)
{
    string_array items = {0};
    if (reader->is_nvcc && option->traits & TAKES_LIST)
        split_list(reader->arena, value, &items);
    else
        array_push(&items, value);
    array_each (item, &items) {
        if (**item != '\0')
            option->take(reader, option->name, *item);
    }
    array_free(&items);
}

// With -fopenmp, libclang hides the statements in a parallel region. Without it they stay visible, and the
// advisor takes the directive for a barrier.
static void take_switch(const struct reader *reader, const char *word)
{
    if (matches_any(word, "-fopenmp -fopenmp=* -qopenmp -mp -mp=*"))
        take_macro(reader, "-D", "_OPENMP=201511");
    else if (matches_any(word, "-pthread -fsigned-char -funsigned-char -fshort-enums -fms-extensions"))
        array_push(&reader->flags->for_parser, word);
    else
        array_push(&reader->flags->left_out, word);
}

// Returns how many of the words it took.
static size_t take_option(const struct reader *reader, const char *const *words, size_t count)
{
    const char *word = words[0];
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        const struct known_option *option = &known_options[i];
        size_t length = match_name(word, option->name, option->traits & JOINS_VALUE);
        if (length == 0)
            length = match_name(word, option->long_name, false);
        const char *rest = word + length;
        if (length == 0 || (rest[0] == '\0' && count == 1))
            continue;
        take_value(reader, option, rest[0] == '\0' ? words[1] : rest + (rest[0] == '='));
        return rest[0] == '\0' ? 2 : 1;
    }
    // The value of these is a flag for another tool, and may look like one of ours.
    bool has_value = count > 1 && !strchr(word, '=') && matches_any(word, "-X* --*-options -mllvm");
    take_switch(reader, has_value ? arena_format(reader->arena, "%s %s", word, words[1]) : word);
    return has_value ? 2 : 1;
}

static void read_words(const struct reader *reader, const string_array *words)
{
    for (size_t i = 0; i < words->count;)
        i += take_option(reader, &words->items[i], words->count - i);
}

void build_flags_read(struct arena *arena, struct build_flags *flags, const string_array *words, bool is_nvcc,
                      const struct build_place *place)
{
    struct allowance allowance = {MOST_OPTIONS_FILES, MOST_OPTIONS_BYTES};
    read_words(&(struct reader){arena, flags, place, is_nvcc, 0, &allowance}, words);
}

void build_flags_free(struct build_flags *flags)
{
    array_free(&flags->for_parser);
    array_free(&flags->left_out);
}
