// Reads a cubin: the ELF file that holds a module's machine code for one architecture.
//
// The image may be cut short, corrupt or unaligned. Nothing here reads outside it, or copies it.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

struct cubin {
    const unsigned char *data;
    size_t bytes;
    unsigned architecture; // 90 for sm_90 and sm_90a
    size_t section_count;
    size_t symbol_count;
    size_t sections_offset;
    Elf64_Shdr section_names;
    Elf64_Shdr symbols;
    Elf64_Shdr symbol_names;
};

// False if this is no cubin, or if any of its code, symbols, strings or relocations lie outside it.
bool cubin_open(struct cubin *cubin, const void *image, size_t bytes);

// Zeroed if there is no such item.
Elf64_Shdr cubin_section(const struct cubin *cubin, size_t index);
Elf64_Sym cubin_symbol(const struct cubin *cubin, size_t index);

// Empty if there is none.
const char *cubin_section_name(const struct cubin *cubin, size_t index);
const char *cubin_symbol_name(const struct cubin *cubin, const Elf64_Sym *symbol);

// The `sh_size` bytes of a section of machine code, or NULL for any other section.
const unsigned char *cubin_code(const struct cubin *cubin, const Elf64_Shdr *section);

// 0 for a section that holds no relocations.
size_t cubin_relocation_count(const Elf64_Shdr *section);
Elf64_Rel cubin_relocation(const struct cubin *cubin, const Elf64_Shdr *section, size_t index);

bool symbol_is_kernel(const Elf64_Sym *symbol);
bool symbol_is_managed(const Elf64_Sym *symbol);
