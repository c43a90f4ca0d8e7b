#include "advisor/edit/helper_header.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "support/path.h"

struct header {
    struct arena *arena;
    const helper_list *helpers;
    bool is_read_as_c;
    bool is_read_as_cpp;
    bool is_read_by_host_compiler;
    bool is_read_without_cuda;
    bool is_read_once;
};

// The header has two: what needs no CUDA, and the rest.
struct part {
    struct text includes;
    struct text definitions;
};

static bool has_c_source(const struct sources *sources)
{
    array_each (source, &sources->list) {
        if (ends_with((*source)->path, ".c"))
            return true;
    }
    return false;
}

static bool file_needs_cuda(const helper_list *helpers, const struct source *source)
{
    array_each (helper, helpers) {
        if (helper->user->source == source && helper->needs_cuda)
            return true;
    }
    return ends_with(source->path, ".cu");
}

static void find_readers(struct header *header)
{
    header->is_read_once = true;
    array_each (helper, header->helpers) {
        const struct function *user = helper->user;
        header->is_read_as_c |= user->is_c || (user->is_included && has_c_source(user->source->all));
        header->is_read_as_cpp |= !user->is_c || user->is_included;
        header->is_read_by_host_compiler |= !ends_with(user->source->path, ".cu");
        header->is_read_without_cuda |= !file_needs_cuda(header->helpers, user->source);
        header->is_read_once &= !user->is_included && user->source == header->helpers->items[0].user->source;
    }
}

static const char *for_all_readers(const struct header *header, const struct helper *helper)
{
    if (!header->is_read_as_cpp)
        return helper->lines_in_c;
    if (helper->needs_nvcc && header->is_read_by_host_compiler)
        return arena_format(header->arena, "#ifdef __CUDACC__\n%s#endif\n", helper->lines);
    if (!header->is_read_as_c || same_string(helper->lines, helper->lines_in_c))
        return helper->lines;
    return arena_format(header->arena, "#ifdef __cplusplus\n%s%s%s#endif\n", helper->lines,
                        helper->lines_in_c[0] ? "#else\n" : "", helper->lines_in_c);
}

static void add_include(struct part *part, const char *line)
{
    if (!strstr(text_string(&part->includes), line))
        text_append(&part->includes, line);
}

static void add_helper(const struct header *header, const struct helper *helper, struct part *part)
{
    const char *lines = for_all_readers(header, helper);
    if (helper_names_runtime(helper))
        add_include(part, "#include <cuda_runtime.h>\n");
    if (helper_names_driver(helper))
        add_include(part, "#include <cuda.h>\n");
    for (; starts_with(lines, "#include"); lines = strchr(lines, '\n') + 1)
        add_include(part, arena_substring(header->arena, lines, strcspn(lines, "\n") + 1));
    lines += strspn(lines, "\n");
    text_append(&part->definitions, "\n");
    for (const char *shared; (shared = strstr(lines, SHARED_PLACEHOLDER));) {
        text_append_bytes(&part->definitions, lines, (size_t)(shared - lines));
        text_append(&part->definitions,
                    header->is_read_once ? "static" : "__attribute__((weak, visibility(\"default\")))");
        lines = shared + strlen(SHARED_PLACEHOLDER);
    }
    text_append(&part->definitions, lines);
}

static const char *take_text(struct arena *arena, struct part *part)
{
    const char *text = arena_format(arena, "%s%s%s", part->includes.count > 0 ? "\n" : "",
                                    text_string(&part->includes), text_string(&part->definitions));
    text_free(&part->includes);
    text_free(&part->definitions);
    return text;
}

static const char *guard_of(struct arena *arena, const char *path)
{
    char *guard = arena_format(arena, "%s", path_name(path));
    for (char *next = guard; *next; next++)
        *next = (char)(*next == '.' ? '_' : toupper((unsigned char)*next));
    return guard;
}

// A file that other builds compile without CUDA can include it too.
static const char *header_text(const struct header *header, const char *path)
{
    struct arena *arena = header->arena;
    struct part first = {0};
    struct part with_cuda = {0};
    array_each (helper, header->helpers) {
        if (helper_named(header->helpers, helper->name) == helper)
            add_helper(header, helper,
                       header->is_read_without_cuda && helper->needs_cuda ? &with_cuda : &first);
    }
    const char *rest = take_text(arena, &with_cuda);
    if (rest[0])
        rest = arena_format(arena, "\n#if __has_include(<cuda_runtime.h>)%s#endif\n", rest);
    const char *guard = guard_of(arena, path);
    return arena_format(arena,
                        "// Faster ways to make some CUDA calls. Written by cuadvise.\n#ifndef %s\n#define "
                        "%s\n%s%s\n#endif\n",
                        guard, guard, take_text(arena, &first), rest);
}

static const char *unused_path(struct arena *arena, const helper_list *helpers)
{
    const struct source *first = helpers->items[0].user->source;
    const char *folder = path_folder(arena, first->path);
    array_each (helper, helpers) {
        while (!path_inside(folder, helper->user->source->path))
            folder = path_folder(arena, folder);
    }
    for (int attempt = 1;; attempt++) {
        const char *name =
            attempt == 1 ? "cuadvise_fixes.h" : arena_format(arena, "cuadvise_fixes_%d.h", attempt);
        const char *guard = guard_of(arena, name);
        const char *path = path_join(arena, folder, name);
        if (access(path, F_OK) != 0 &&
            same_string(unused_name(arena, first, &(text_edit_list){0}, guard), guard))
            return path;
    }
}

static const char *directive_on(struct arena *arena, const struct source *source, uint32_t line)
{
    const char *text = without_byte_order_mark(source_line_content(arena, source, line));
    return text[0] == '#' ? text + strspn(text, "# \t") : "";
}

// The offset, or the start of the outermost `#if` around it that ends before `last`.
static uint32_t outside_conditions(struct arena *arena, const struct source *source, uint32_t offset,
                                   uint32_t last)
{
    id_array open = {0};
    for (uint32_t line = 1; source_line_start(source, line) < last; line++) {
        const char *word = directive_on(arena, source, line);
        uint32_t start = source_line_start(source, line);
        if (starts_with(word, "if"))
            array_push(&open, start);
        if (open.count == 0 || !matches_any(word, "el* endif*"))
            continue;
        offset = start >= offset ? LESSER(offset, *array_last(&open)) : offset;
        open.count -= starts_with(word, "endif");
    }
    array_free(&open);
    return offset;
}

// Below the last #include that comes before all code, or else 0.
static uint32_t end_of_includes(struct arena *arena, const struct source *source, uint32_t limit,
                                uint32_t last)
{
    uint32_t found = 0;
    bool is_in_comment = false;
    for (uint32_t line = 1; source_line_start(source, line) < limit; line++) {
        const char *text = without_byte_order_mark(source_line_content(arena, source, line));
        bool was_in_comment = is_in_comment;
        bool is_continued = line > 1 && ends_with(source_line_content(arena, source, line - 1), "\\");
        uint32_t next = source_line_start(source, line + 1);
        is_in_comment =
            (is_in_comment || (strstr(text, "/*") && !starts_with(text, "//"))) && !strstr(text, "*/");
        if (was_in_comment || is_in_comment || is_continued)
            continue;
        if (text[0] != '\0' && !strchr("#/", text[0]))
            break;
        if (starts_with(directive_on(arena, source, line), "include") &&
            outside_conditions(arena, source, next, last) == next)
            found = next;
    }
    return found;
}

static void include_header(struct arena *arena, const helper_list *helpers, struct source *source,
                           const char *path, text_edit_list *edits)
{
    uint32_t first = NO_ROOM;
    uint32_t last = 0;
    array_each (helper, helpers) {
        first = helper->user->source == source ? LESSER(first, helper->user->room_above) : first;
        last = helper->user->source == source ? GREATER(last, helper->user->room_above) : last;
    }
    uint32_t offset = end_of_includes(arena, source, first, last);
    const char *line =
        arena_format(arena, "#include \"%s\"\n%s",
                     path_relative(arena, path_folder(arena, source->path), path), offset == 0 ? "\n" : "");
    edit_insert_lines(arena, edits, source,
                      offset == 0 ? outside_conditions(arena, source, first, last) : offset, line);
    array_last(edits)->includes_header = true;
}

static bool is_first_in_its_file(const helper_list *helpers, const struct helper *helper)
{
    const struct helper *first = helpers->items;
    while (first->user->source != helper->user->source)
        first++;
    return first == helper;
}

void helper_header_write(struct arena *arena, const helper_list *helpers, text_edit_list *edits)
{
    if (helpers->count == 0)
        return;
    struct header header = {arena, helpers};
    find_readers(&header);
    const char *path = unused_path(arena, helpers);
    array_each (helper, helpers) {
        if (is_first_in_its_file(helpers, helper))
            include_header(arena, helpers, helper->user->source, path, edits);
    }
    struct source *file = arena_allocate(arena, 1, sizeof *file);
    *file = (struct source){
        path, helpers->items[0].user->source->all, {arena_format(arena, "%s", "")}, .is_new = true};
    edit_insert_lines(arena, edits, helpers->items[0].user->source, 0, header_text(&header, path));
    array_last(edits)->source = file;
}

text_edit_list edits_without_header(const text_edit_list *edits)
{
    text_edit_list inlined = {0};
    const char *header = NULL;
    array_each (edit, edits)
        header = edit->source->is_new ? edit->replacement : header;
    array_each (edit, edits) {
        if (edit->source->is_new)
            continue;
        array_push(&inlined, *edit);
        array_last(&inlined)->replacement = edit->includes_header ? header : edit->replacement;
    }
    return inlined;
}
