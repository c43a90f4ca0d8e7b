#include "analyzer/model/places.h"

#include <ctype.h>
#include <string.h>

#include "support/map.h"
#include "support/path.h"

enum {
    MOST_CALLERS_SHOWN = 5
};

static const char *function_of(const struct recording *recording, const struct frame *frame)
{
    return recording->names.items[frame->function];
}

static bool is_in_runtime(const struct recording *recording, const struct frame *frame)
{
    return frame->file == 0 &&
           (matches_any(function_of(recording, frame), "libcudart_static_* __cuda* cuda[A-Z]* cudart::*") ||
            starts_with(path_name(recording->names.items[frame->module]), "libcudart.so"));
}

size_t stack_first_shown(const struct recording *recording, uint32_t stack)
{
    size_t depth = 0;
    while (depth + 1 < stack_depth(recording, stack) &&
           is_in_runtime(recording, stack_frame_at(recording, stack, depth)))
        depth++;
    return depth;
}

// nvcc gives each kernel a host function of the same name, which calls a stub whose name holds the kernel's.
static bool is_kernels_host_side(const struct recording *recording, uint32_t stack, size_t depth)
{
    const char *callee = depth > 0 ? function_of(recording, stack_frame_at(recording, stack, depth - 1)) : "";
    if (!strstr(callee, "__device_stub_"))
        return false;
    struct arena arena = {0};
    const char *name =
        short_function_name(&arena, function_of(recording, stack_frame_at(recording, stack, depth)));
    bool is_named_in_stub = strstr(callee, strrchr(name, ':') ? strrchr(name, ':') + 1 : name) != NULL;
    arena_free(&arena);
    return is_named_in_stub;
}

bool stack_frame_is_users(const struct recording *recording, uint32_t stack, size_t depth)
{
    const struct frame *frame = stack_frame_at(recording, stack, depth);
    return recording->files.items[frame->file].flags & FILE_IS_USERS && frame->line > 0 &&
           !strstr(function_of(recording, frame), "__device_stub_") &&
           !is_kernels_host_side(recording, stack, depth);
}

// A stack may have no line of the user's, as when a package is run, or when it was too deep to be taken
// whole. Then a package that builds on the framework says most, or else the outermost line.
static size_t script_site_depth(const struct recording *recording, uint32_t stack, size_t first)
{
    size_t site = first;
    for (size_t depth = first; depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        if (frame_is_in_upper_package(recording, frame))
            return depth;
        if (frame->flags & FRAME_SCRIPT && frame_path_in_packages(recording, frame))
            site = depth;
    }
    return site;
}

size_t stack_site_depth(const struct recording *recording, uint32_t stack)
{
    size_t first = stack_first_shown(recording, stack);
    for (size_t depth = first; depth < stack_depth(recording, stack); depth++) {
        if (stack_frame_is_users(recording, stack, depth))
            return depth;
    }
    for (size_t depth = first; depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        bool is_generated = strstr(function_of(recording, frame), "__device_stub_") ||
                            is_kernels_host_side(recording, stack, depth);
        if (frame->flags & FRAME_IN_EXECUTABLE && !is_generated &&
            !matches_any(function_of(recording, frame), "_start *thrust::* *cub::* cuda*"))
            return depth;
    }
    return script_site_depth(recording, stack, first);
}

const struct frame *stack_site(const struct recording *recording, uint32_t stack)
{
    return stack_depth(recording, stack) > 0
               ? stack_frame_at(recording, stack, stack_site_depth(recording, stack))
               : NULL;
}

bool stack_is_pythons(const struct recording *recording, uint32_t stack)
{
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        if (frame_is_pythons(recording, stack_frame_at(recording, stack, depth))) {
            size_t site = stack_site_depth(recording, stack);
            return stack_frame_at(recording, stack, site)->flags & FRAME_SCRIPT ||
                   !stack_frame_is_users(recording, stack, site);
        }
    }
    return false;
}

const struct framework *stack_framework(const struct recording *recording, uint32_t stack)
{
    if (!stack_is_pythons(recording, stack))
        return NULL;
    for (size_t depth = 0; depth < stack_depth(recording, stack); depth++) {
        const struct framework *framework =
            frame_framework(recording, stack_frame_at(recording, stack, depth));
        if (framework || stack_frame_is_users(recording, stack, depth))
            return framework;
    }
    return NULL;
}

const struct frame *stack_package_frame(const struct recording *recording, uint32_t stack)
{
    size_t site = stack_site_depth(recording, stack);
    for (size_t depth = 0; depth < site; depth++) {
        if (frame_is_in_upper_package(recording, stack_frame_at(recording, stack, depth)))
            return stack_frame_at(recording, stack, depth);
    }
    return NULL;
}

// Libraries keep their version in a namespace of their own.
static void drop_versioned_namespace(struct text *name)
{
    char *last = strrchr(name->items, ':');
    while (last && last > name->items && (last[-1] == ':' || last[0] != ':'))
        last--;
    char *start = last;
    while (start && start > name->items && start[-1] != ':')
        start--;
    if (start && (starts_with(start, "THRUST_") || starts_with(start, "CUB_") ||
                  starts_with(start, "__cxx11") || starts_with(start, "_ops:"))) {
        name->count = (size_t)(start - name->items);
        *start = '\0';
    }
}

// Unlike ends_with, it takes no longer for a long text.
static bool text_ends_with(const struct text *text, const char *suffix)
{
    return text->count >= strlen(suffix) && same_string(text->items + text->count - strlen(suffix), suffix);
}

const char *short_function_name(struct arena *arena, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct text plain = {0};
    int nesting = 0;
    text_append(&plain, "");
    for (const char *next = name; *next; next++) {
        bool names_operator = nesting == 0 && text_ends_with(&plain, "operator");
        if (starts_with(next, anonymous)) {
            next += strlen(anonymous) - 1;
        } else if (names_operator) {
            size_t symbol = starts_with(next, "()") ? 2 : strspn(next, "<>");
            text_append_bytes(&plain, next, symbol + strcspn(next + symbol, "(<"));
            break;
        } else if (strchr("<({[", *next) || strchr(">)}]", *next)) {
            nesting += strchr("<({[", *next) ? 1 : -1;
        } else if (nesting == 0 && *next == ' ' && !starts_with(next, " const") && !starts_with(next, " [")) {
            plain.count = 0;
        } else if (nesting == 0 && *next == ' ') {
            next += strcspn(next, ":") - 1;
        } else if (nesting == 0 && !(*next == ':' && text_ends_with(&plain, "::"))) {
            text_append_bytes(&plain, next, 1);
            if (text_ends_with(&plain, "::"))
                drop_versioned_namespace(&plain);
        }
    }
    const char *result = arena_string(arena, text_string(&plain));
    text_free(&plain);
    return result;
}

const char *stack_library_call(struct arena *arena, const struct recording *recording, uint32_t stack)
{
    size_t first = stack_first_shown(recording, stack);
    size_t site = stack_site_depth(recording, stack);
    const struct frame *nameless = NULL;
    if (recording->stacks.items[stack].unseen_call)
        return recording->stacks.items[stack].unseen_call;
    for (size_t depth = site; depth-- > first;) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        const char *name = short_function_name(arena, function_of(recording, frame));
        if (stack_frame_at(recording, stack, site)->flags & FRAME_SCRIPT)
            name = python_function_name(name);
        if (matches_any(name, "cuda[A-Z]* *__device_stub_*") || is_kernels_host_side(recording, stack, depth))
            break;
        if (name[0] != '\0')
            return ends_with(name, "_v2") ? arena_substring(arena, name, strlen(name) - strlen("_v2")) : name;
        if (!nameless && !(frame->flags & (FRAME_IN_EXECUTABLE | FRAME_SCRIPT)))
            nameless = frame;
    }
    return nameless ? path_name(recording->names.items[nameless->module]) : NULL;
}

const char *shown_path(const struct recording *recording, uint32_t file)
{
    const char *path = recording->files.items[file].path;
    const char *folder = recording->runs.items[0].folder;
    const char *inside = folder[0] == '/' ? path_inside(folder, path) : NULL;
    return inside ? inside : path;
}

const char *frame_place(struct arena *arena, const struct recording *recording, const struct frame *frame)
{
    if (!frame)
        return "an unknown place";
    if (frame->flags & FRAME_SCRIPT && frame_path_in_packages(recording, frame))
        return arena_format(arena, "%s:%u", frame_path_in_packages(recording, frame), frame->line);
    if (frame->file != 0 && frame->line > 0)
        return arena_format(arena, "%s:%u", shown_path(recording, frame->file), frame->line);
    const char *module = path_name(recording->names.items[frame->module]);
    if (frame->function != 0)
        return arena_format(arena, "%s() in %s", short_function_name(arena, function_of(recording, frame)),
                            module);
    return arena_format(arena, "%s+0x%llx", module, (unsigned long long)frame->offset);
}

const char *event_place(struct arena *arena, const struct recording *recording, uint32_t event)
{
    if (event != NO_EVENT && recording->events.items[event].operation == OP_EXIT)
        return "the program's end";
    return frame_place(arena, recording,
                       event == NO_EVENT ? NULL
                                         : stack_site(recording, recording->events.items[event].stack));
}

const char *stack_callers(struct arena *arena, const struct recording *recording, uint32_t stack)
{
    const char *callers = NULL;
    size_t site = stack_site_depth(recording, stack);
    bool has_lines = site < stack_depth(recording, stack) && stack_frame_is_users(recording, stack, site);
    int shown = 0;
    for (size_t depth = site; depth < stack_depth(recording, stack); depth++) {
        const struct frame *frame = stack_frame_at(recording, stack, depth);
        const char *name = frame->flags & FRAME_SCRIPT
                               ? function_of(recording, frame)
                               : short_function_name(arena, function_of(recording, frame));
        bool is_wanted =
            has_lines ? stack_frame_is_users(recording, stack, depth)
                      : frame->flags & FRAME_IN_EXECUTABLE || frame_is_in_upper_package(recording, frame);
        if (!is_wanted || name[0] == '\0' || same_string(name, "_start"))
            continue;
        if (shown++ == MOST_CALLERS_SHOWN)
            return arena_format(arena, "… > %s", callers);
        callers = callers ? arena_format(arena, "%s > %s", name, callers) : name;
    }
    return callers ? callers : "an unknown function";
}

// Returns the comma or the closing bracket that ends it, or NULL if the line ends first.
static const char *end_of_argument(const char *text)
{
    for (int nesting = 0; *text; text++) {
        if (nesting == 0 && (*text == ',' || *text == ')'))
            return text;
        nesting += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    }
    return NULL;
}

const char *event_argument(struct arena *arena, const struct recording *recording, uint32_t event,
                           int position)
{
    const struct event *call = &recording->events.items[event];
    const struct frame *site = stack_site(recording, call->stack);
    const char *name = recording->names.items[call->name];
    const char *start = site && name[0] ? strstr(recording->names.items[site->source], name) : NULL;
    start = start ? strchr(start, '(') : NULL;
    for (int i = 0; start && i < position; i++)
        start = *start == ')' ? NULL : end_of_argument(start + 1);
    const char *end = start && *start != ')' ? end_of_argument(++start) : NULL;
    if (!end)
        return NULL;
    start += strspn(start, " \t");
    if (*start == '(' && end_of_argument(start + 1) && end_of_argument(start + 1) + 1 < end &&
        end_of_argument(start + 1)[-1] == '*')
        start = end_of_argument(start + 1) + 1;
    start += strspn(start, " \t&");
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return end > start ? arena_substring(arena, start, (size_t)(end - start)) : NULL;
}

uint64_t frame_place_key(const struct frame *frame)
{
    return frame->line > 0 ? hash_pair(frame->file, frame->line) : hash_pair(frame->module, frame->offset);
}
