// Frameworks release the interpreter lock around CUDA calls, and taking it here could deadlock. A thread's
// own frames do not change while it is in C code, so they are read directly, by the layout of each version.
#include "collector/stacks/python_stack.h"

#include <dlfcn.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/stacks/python_layout.h"

enum {
    OBJECT_TYPE = 8,
    STRING_LENGTH = 16,
    STRING_HASH = 24,
    STRING_STATE = 32,
    FIRST_PLACEHOLDER_OWNER = 3, // the C stack, or the interpreter
    REFERENCE_TAG = 1,
    INSTRUCTION_BYTES = 2,
    MAX_TEXT_BYTES = 1024,
};

static struct python_layout layout;
static bool has_layout;
static const void *code_type;
static void *(*this_thread_state)(void);
static int (*is_initialized)(void);
static int (*line_of)(const void *code, int byte_offset);

void python_stack_init(void)
{
    const char *(*version)(void) = (__typeof__(version))dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!version)
        return;
    this_thread_state = (__typeof__(this_thread_state))dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    is_initialized = (__typeof__(is_initialized))dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    line_of = (__typeof__(line_of))dlsym(RTLD_DEFAULT, "PyCode_Addr2Line");
    code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");
    has_layout =
        this_thread_state && is_initialized && line_of && code_type && python_layout_find(version(), &layout);
    if (!has_layout)
        thread_write_note(0, "Python lines are missing from the stacks: they need CPython 3.10 to 3.14, in a "
                             "build that is not free-threaded");
}

bool python_stack_is_possible(void)
{
    return has_layout;
}

static const char *pointer_at(const char *object, int offset)
{
    return *(const char *const *)(object + offset);
}

static size_t encode_utf8(uint32_t character, char *out)
{
    static const unsigned char lead[] = {0, 0x00, 0xc0, 0xe0, 0xf0};
    if (character >= 0xdc80 && character <= 0xdcff) { // how Python keeps a path's undecodable byte
        out[0] = (char)(character & 0xff);
        return 1;
    }
    size_t length = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = length - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    out[0] = (char)(lead[length] | character);
    return length;
}

// Writes at most MAX_TEXT_BYTES and returns how many.
static size_t copy_string(const char *string, char *out)
{
    unsigned state = *(const unsigned char *)(string + STRING_STATE);
    size_t width = state >> 2 & 7;
    bool is_compact = state >> 5 & 1;
    bool is_ascii = state >> 6 & 1;
    size_t length = is_compact ? *(const size_t *)(string + STRING_LENGTH) : 0;
    const char *characters = string + (is_ascii ? layout.ascii_text : layout.compact_text);
    size_t written = 0;
    for (size_t i = 0; i < length && written + 4 <= MAX_TEXT_BYTES; i++) {
        uint32_t character = 0;
        memcpy(&character, characters + i * width, width);
        written += encode_utf8(character, out + written);
    }
    return written;
}

static void define_frame(struct thread_state *thread, uint64_t key, const char *code, int byte_offset)
{
    char text[2 * MAX_TEXT_BYTES + 2];
    size_t length = copy_string(pointer_at(code, layout.code_name), text);
    text[length++] = '\n';
    length += copy_string(pointer_at(code, layout.code_file), text + length);
    text[length] = '\0';
    int line = line_of(code, byte_offset);
    struct spool_script_frame frame = {.key = key, .line = line > 0 ? (uint32_t)line : 0};
    spool_append(&thread->spool, SPOOL_SCRIPT_FRAME, &frame, sizeof frame, text);
}

static int byte_offset_in(const char *frame, const char *code)
{
    if (layout.code_bytecode < 0)
        return *(const int *)(frame + layout.frame_instruction) * INSTRUCTION_BYTES;
    return (int)(pointer_at(frame, layout.frame_instruction) - (code + layout.code_bytecode));
}

// A code object's address can be reused, so its names are part of the key.
static uint64_t intern_frame(struct thread_state *thread, const char *frame, const char *code)
{
    int byte_offset = byte_offset_in(frame, code);
    const char *name = pointer_at(code, layout.code_name);
    const uintptr_t identity[] = {
        (uintptr_t)code,
        (uintptr_t)byte_offset,
        (uintptr_t)pointer_at(code, layout.code_file),
        (uintptr_t)pointer_at(name, STRING_HASH),
    };
    uint64_t key = XXH3_64bits(identity, sizeof identity);
    if (thread_key_is_new(thread, key))
        define_frame(thread, key, code, byte_offset);
    return key;
}

static const char *innermost_frame(void)
{
    const char *state = has_layout && is_initialized() ? this_thread_state() : NULL;
    const char *frame = state ? pointer_at(state, layout.thread_frame) : NULL;
    return frame && layout.frame_indirection >= 0 ? pointer_at(frame, layout.frame_indirection) : frame;
}

// Since 3.14, the lowest bit of a frame's reference says whether it is counted.
static const char *code_of(const char *frame)
{
    return (const char *)((uintptr_t)pointer_at(frame, layout.frame_code) & ~(uintptr_t)REFERENCE_TAG);
}

size_t python_stack_capture(struct thread_state *thread, uint64_t *keys, size_t capacity)
{
    size_t count = 0;
    const char *frame = innermost_frame();
    for (; frame && count < capacity; frame = pointer_at(frame, layout.frame_previous)) {
        if (layout.frame_owner >= 0 && frame[layout.frame_owner] >= FIRST_PLACEHOLDER_OWNER)
            continue;
        const char *code = code_of(frame);
        if (code && pointer_at(code, OBJECT_TYPE) == code_type)
            keys[count++] = intern_frame(thread, frame, code);
    }
    return count;
}
