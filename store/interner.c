#include "store/interner.h"

#include <string.h>
#include <sys/stat.h>

#include "store/limits.h"
#include "support/intent.h"
#include "support/path.h"

// From the C++ runtime library, which declares it for C++ only.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static const char foreign_paths[] =
    "/usr/include/* /usr/lib/* /usr/lib64/* /usr/local/cuda* /opt/nvidia/* */include/c++/* */include/cccl/* "
    "*/sysroot/usr/include/* "
    "*/include/crt/* */include/thrust/* */include/cub/* */include/cuda/* */targets/*-linux/include/* "
    "*/cuda_runtime.h */cuda_runtime_api.h */site-packages/* */dist-packages/* */lib/python3* *tmpxft_* "
    "*.cudafe1.* */crt/link.stub <*";

uint32_t intern_name(struct interner *interner, const char *name)
{
    struct recording *recording = interner->recording;
    uint64_t key = hash_string(name);
    uint32_t id = map_get(&interner->names, key);
    if (id == 0 && name[0] != '\0') {
        id = (uint32_t)recording->names.count;
        array_push(&recording->names,
                   arena_substring(&recording->arena, name, strnlen(name, LONGEST_NAME_BYTES)));
        map_put(&interner->names, key, id);
    }
    return id;
}

uint32_t intern_demangled(struct interner *interner, const char *name)
{
    char *demangled = starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    uint32_t id = intern_name(interner, demangled ? demangled : name);
    free(demangled);
    return id;
}

static bool changed_since(const char *path, uint64_t unix_ns)
{
    const uint64_t slack_ns = 2000000000; // unpacking an archive or a checkout sets times in any order
    struct stat status;
    return unix_ns != 0 && stat(path, &status) == 0 &&
           (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec >
               unix_ns + slack_ns;
}

// A library's sources are not on this machine, or lie among the system's.
static struct source_file describe_file(struct arena *arena, const char *path, bool in_executable,
                                        uint64_t built_unix_ns, struct text *contents)
{
    struct source_file file = {.path = path, .hash = ""};
    if (matches_any(path, foreign_paths))
        return file;
    if (file_read_up_to(path, LARGEST_SOURCE_BYTES, contents))
        file.hash = content_hash(arena, contents);
    if (in_executable || file.hash[0] != '\0')
        file.flags |= FILE_IS_USERS;
    if (changed_since(path, built_unix_ns))
        file.flags |= FILE_IS_STALE;
    return file;
}

uint32_t intern_file(struct interner *interner, const char *path, bool in_executable, uint64_t built_unix_ns)
{
    struct recording *recording = interner->recording;
    uint32_t id = map_get(&interner->files, hash_string(path));
    if (id != 0 || path[0] == '\0' || strlen(path) > LONGEST_PATH_BYTES)
        return id;
    const char *resolved = path_resolve(&recording->arena, path);
    if (!resolved)
        resolved = path_join(&recording->arena, "", path);
    id = map_get(&interner->files, hash_string(resolved));
    if (id == 0) {
        id = (uint32_t)recording->files.count;
        while (interner->texts.count <= id)
            array_push(&interner->texts, (struct file_text){0});
        struct text *contents = &interner->texts.items[id].contents;
        array_push(&recording->files,
                   describe_file(&recording->arena, resolved, in_executable, built_unix_ns, contents));
    }
    map_put(&interner->files, hash_string(resolved), id);
    map_put(&interner->files, hash_string(path), id);
    return id;
}

// Past the last line, the text's end.
static const char *find_line(struct file_text *text, uint32_t number)
{
    const char *contents = text_string(&text->contents);
    if (text->line_starts.count == 0)
        array_push(&text->line_starts, 0);
    while (text->line_starts.count < number && contents[*array_last(&text->line_starts)] != '\0') {
        size_t end = (size_t)(strchrnul(contents + *array_last(&text->line_starts), '\n') - contents);
        array_push(&text->line_starts, end + (contents[end] == '\n'));
    }
    return contents + text->line_starts.items[LESSER(number, text->line_starts.count) - 1];
}

static void add_source_line(struct interner *interner, struct frame *frame)
{
    const size_t longest = 400;
    if (frame->source != 0 || frame->file >= interner->texts.count || frame->line == 0)
        return;
    struct file_text *text = &interner->texts.items[frame->file];
    const char *line = find_line(text, frame->line);
    size_t length = LESSER(strcspn(line, "\r\n"), longest);
    frame->source = intern_name(interner, arena_substring(&interner->recording->arena, line, length));
    if (length > 0 && line_is_intended(text_string(&text->contents), line))
        frame->flags |= FRAME_INTENDED;
}

uint32_t intern_frame(struct interner *interner, struct frame frame)
{
    uint64_t place = hash_pair((uint64_t)frame.file << 32 | frame.line, frame.offset);
    uint64_t key = hash_pair((uint64_t)frame.function << 32 | frame.module, hash_pair(place, frame.flags));
    uint32_t number = map_get(&interner->frames, key);
    if (number == 0) {
        add_source_line(interner, &frame);
        array_push(&interner->recording->frames, frame);
        number = (uint32_t)interner->recording->frames.count;
        map_put(&interner->frames, key, number);
    }
    return number - 1;
}

uint32_t intern_stack(struct interner *interner, const id_array *frames)
{
    uint64_t key = 0;
    array_each (frame, frames)
        key = hash_pair(key, *frame);
    uint32_t stack = map_get(&interner->stacks, key);
    if (stack != 0 || frames->count == 0)
        return stack;
    stack = ++interner->stack_count;
    array_each (frame, frames)
        array_push(&interner->recording->stack_frames, (struct stack_frame){stack, *frame});
    map_put(&interner->stacks, key, stack);
    return stack;
}

void interner_free(struct interner *interner)
{
    map_free(&interner->names);
    map_free(&interner->files);
    map_free(&interner->frames);
    map_free(&interner->stacks);
    array_each (text, &interner->texts) {
        text_free(&text->contents);
        array_free(&text->line_starts);
    }
    array_free(&interner->texts);
}
