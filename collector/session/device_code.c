#include "collector/session/device_code.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/cubin/kernel_code.h"
#include "collector/evidence/constant_memory.h"

static bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

// The compiler and the toolkit's headers put constants among the variables: strings, tables, and empty
// objects of one byte.
static unsigned symbol_flags(const struct cubin *cubin, const Elf64_Sym *symbol)
{
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT ||
        !has_prefix(cubin_section_name(cubin, symbol->st_shndx), ".nv.global"))
        return 0;
    if (symbol_is_managed(symbol))
        return PROCESS_MANAGED_VARIABLES;
    const char *name = cubin_symbol_name(cubin, symbol);
    bool is_constant = has_prefix(name, "$") || has_prefix(name, "__") || has_prefix(name, "_ZTV") ||
                       (symbol->st_size == 1 && has_prefix(name, "_ZN"));
    return is_constant ? 0 : PROCESS_DEVICE_VARIABLES;
}

static unsigned process_flags(const struct cubin *cubin)
{
    unsigned flags = 0;
    for (size_t i = 0; i < cubin->section_count; i++) {
        if (has_prefix(cubin_section_name(cubin, i), ".debug_info"))
            flags |= PROCESS_DEVICE_DEBUG;
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        flags |= symbol_flags(cubin, &symbol);
    }
    return flags;
}

static void note_variables(const struct cubin *cubin)
{
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT)
            constant_memory_note_variable(
                cubin_symbol_name(cubin, &symbol),
                has_prefix(cubin_section_name(cubin, symbol.st_shndx), ".nv.constant"));
    }
}

// The top bit keeps it apart from the keys of the API's functions.
uint64_t kernel_name_key(const char *symbol)
{
    return XXH3_64bits(symbol, strlen(symbol)) | 1ULL << 63;
}

static void write_kernel(void *context, const struct kernel_code *kernel)
{
    struct thread_state *thread = context;
    struct spool_kernel_code record = {
        .name_key = kernel_name_key(kernel->symbol),
        .matrix_instructions = kernel->matrix_instructions,
        .state = kernel->state,
    };
    spool_append(&thread->spool, SPOOL_KERNEL_CODE, &record, sizeof record, NULL);
}

void device_code_describe(struct thread_state *thread, const void *image, size_t bytes)
{
    struct cubin cubin;
    bool is_readable = cubin_open(&cubin, image, bytes);
    unsigned flags = is_readable ? process_flags(&cubin) : PROCESS_DEVICE_VARIABLES;
    if (flags != 0)
        thread_write_note(flags, "");
    if (!is_readable) {
        constant_memory_note_variable(NULL, false);
        return;
    }
    note_variables(&cubin);
    kernel_code_read(&cubin, write_kernel, thread);
}
