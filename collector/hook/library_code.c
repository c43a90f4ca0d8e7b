#include "collector/hook/library_code.h"

#include <string.h>
#include <sys/mman.h>

enum mark {
    MARK_INSTRUCTION = 1,
    MARK_TARGET = 2,
};

// The start of .eh_frame_hdr, in the one encoding that linkers write. Pairs of offsets follow, in the order
// of the functions: to a function, and to its description.
struct table_header {
    uint32_t encodings;
    int32_t frames;
    uint32_t function_count;
    int32_t table[];
};

enum {
    USUAL_ENCODINGS = 0x3b031b01,
    LENGTH_IN_DESCRIPTION = 12,
};

static bool has_mark(const struct library_code *code, const unsigned char *address, enum mark mark)
{
    size_t offset = (size_t)(address - code->start);
    return address >= code->start && address < code->end && code->marks[offset / 4] >> offset % 4 * 2 & mark;
}

static void add_mark(struct library_code *code, const unsigned char *address, enum mark mark)
{
    size_t offset = (size_t)(address - code->start);
    if (address >= code->start && address < code->end)
        code->marks[offset / 4] |= mark << offset % 4 * 2;
}

// A function reaches to the next one: not all code is listed.
static unsigned char *function_start(const struct library_code *code, size_t index)
{
    return index < code->function_count ? machine_function_start(code->table_base + code->table[2 * index])
                                        : code->end;
}

// A switch's table lies among the constants, which follow the code. Its end is not known, so what comes after
// it may be taken for further cases. NULL where that ends too.
static const unsigned char *switch_case(const struct library_code *code, const int32_t *table, size_t index)
{
    const unsigned char *start = (const unsigned char *)table;
    if (start <= code->end || (const unsigned char *)&table[index] >= code->table_base ||
        (uintptr_t)table % sizeof *table != 0)
        return NULL;
    const unsigned char *target = start + table[index];
    return target >= code->start && target < code->end ? target : NULL;
}

static void mark_instruction(struct library_code *code, const struct instruction *instruction)
{
    add_mark(code, instruction->address, MARK_INSTRUCTION);
    add_mark(code, instruction->target, MARK_TARGET);
    for (size_t i = 0; switch_case(code, instruction->table, i); i++)
        add_mark(code, switch_case(code, instruction->table, i), MARK_TARGET);
}

static bool read_function(struct library_code *code, unsigned char *start, const unsigned char *end)
{
    unsigned char *next = start;
    add_mark(code, start, MARK_TARGET);
    while (next < end) {
        struct instruction instruction = machine_decode(next);
        if (instruction.kind == INSTRUCTION_UNKNOWN)
            break;
        mark_instruction(code, &instruction);
        bool is_site = instruction.kind == INSTRUCTION_SYSTEM_CALL
                           ? start != code->gate
                           : code->gate && instruction.target == code->gate;
        if (is_site && code->site_count == MAX_SITES)
            return false;
        if (is_site)
            code->sites[code->site_count++] = next;
        next += instruction.bytes;
    }
    return next == end;
}

// Notes where its far jumps may arrive, and tells whether it may have a site. To decode all functions would
// cost every process ten milliseconds.
static bool skim_function(struct library_code *code, unsigned char *start, unsigned char *end)
{
    bool may_have_site = false;
    for (struct instruction seen = machine_skim(start, end); seen.address < end;
         seen = machine_skim(seen.address + INSTRUCTION_ALIGNMENT, end)) {
        may_have_site |= seen.kind == INSTRUCTION_SYSTEM_CALL || (code->gate && seen.target == code->gate);
        if (seen.target < start || seen.target >= end)
            add_mark(code, seen.target, MARK_TARGET);
    }
    return may_have_site;
}

static bool read_functions(struct library_code *code)
{
    for (size_t i = 0; i < code->function_count; i++) {
        if (machine_is_cancellation_gate(function_start(code, i)))
            code->gate = function_start(code, i);
    }
    for (size_t i = 0; i < code->function_count; i++) {
        unsigned char *start = function_start(code, i);
        unsigned char *end = function_start(code, i + 1);
        if (skim_function(code, start, end) && !read_function(code, start, end))
            return false;
    }
    return true;
}

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *library, unsigned type, unsigned flags)
{
    for (int i = 0; i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_type == type && (library->dlpi_phdr[i].p_flags & flags) == flags)
            return &library->dlpi_phdr[i];
    }
    return NULL;
}

static struct library_code *make(struct table_header *header)
{
    unsigned char *base = (unsigned char *)header;
    const int32_t *last = &header->table[2 * (header->function_count - 1)];
    uint32_t last_bytes;
    memcpy(&last_bytes, base + last[1] + LENGTH_IN_DESCRIPTION, sizeof last_bytes);
    size_t code_bytes = (size_t)(last[0] - header->table[0]) + last_bytes;
    size_t bytes = sizeof(struct library_code) + code_bytes / 4 + 1;
    long mapping = DIRECT_CALL(mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (mapping < 0)
        return NULL;
    struct library_code *code = (struct library_code *)mapping;
    code->start = base + header->table[0];
    code->end = code->start + code_bytes;
    code->table = header->table;
    code->table_base = base;
    code->function_count = header->function_count;
    code->mapped_bytes = bytes;
    return code;
}

struct library_code *library_code_read(const struct dl_phdr_info *library)
{
    const ElfW(Phdr) *table = find_segment(library, PT_GNU_EH_FRAME, 0);
    const ElfW(Phdr) *text = find_segment(library, PT_LOAD, PF_R | PF_X);
    struct table_header *header = table ? (struct table_header *)(library->dlpi_addr + table->p_vaddr) : NULL;
    if (!text || !header || header->encodings != USUAL_ENCODINGS || header->function_count == 0)
        return NULL;
    struct library_code *code = make(header);
    uintptr_t text_start = library->dlpi_addr + text->p_vaddr;
    if (!code || ((uintptr_t)code->start >= text_start &&
                  (uintptr_t)code->end <= text_start + text->p_memsz && read_functions(code)))
        return code;
    library_code_free(code);
    return NULL;
}

void library_code_free(struct library_code *code)
{
    DIRECT_CALL(munmap, (uintptr_t)code, code->mapped_bytes);
}

struct instruction library_code_before(const struct library_code *code, unsigned char *address)
{
    const int longest_bytes = 15;
    for (int bytes = 1; bytes <= longest_bytes; bytes++) {
        if (!has_mark(code, address - bytes, MARK_INSTRUCTION))
            continue;
        struct instruction instruction = machine_decode(address - bytes);
        return instruction.bytes == (unsigned)bytes ? instruction : (struct instruction){0};
    }
    return (struct instruction){0};
}

bool library_code_starts_instruction(const struct library_code *code, const unsigned char *address)
{
    return has_mark(code, address, MARK_INSTRUCTION);
}

bool library_code_is_target(const struct library_code *code, const unsigned char *address)
{
    return has_mark(code, address, MARK_TARGET);
}

void library_code_add_target(struct library_code *code, const unsigned char *address)
{
    add_mark(code, address, MARK_TARGET);
}

bool library_code_knows_all_targets(const struct library_code *code, const unsigned char *address)
{
    size_t index = 0;
    while (function_start(code, index + 1) <= address)
        index++;
    const unsigned char *end = function_start(code, index + 1);
    bool jumps_indirectly = false;
    bool has_switch = false;
    for (unsigned char *next = function_start(code, index); next < end;) {
        struct instruction instruction = machine_decode(next);
        jumps_indirectly |= instruction.kind == INSTRUCTION_INDIRECT_JUMP;
        has_switch |= switch_case(code, instruction.table, 0) != NULL;
        next += instruction.bytes;
    }
    return !jumps_indirectly || has_switch;
}
