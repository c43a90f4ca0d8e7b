#include "collector/cubin/cubin.h"

#include <string.h>

// In st_other.
enum {
    MANAGED_SYMBOL_BIT = 0x04,
    KERNEL_SYMBOL_BIT = 0x10,
};

static bool holds(const struct cubin *cubin, size_t offset, size_t bytes)
{
    return offset <= cubin->bytes && bytes <= cubin->bytes - offset;
}

// Version 8 of the format moved the number up by one byte.
static unsigned architecture_of(const Elf64_Ehdr *header)
{
    return (header->e_ident[EI_ABIVERSION] >= 8 ? header->e_flags >> 8 : header->e_flags) & 0xff;
}

static bool is_code(const Elf64_Shdr *section)
{
    return section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_EXECINSTR;
}

// Other sections, such as that of shared memory, may have a size and no bytes in the file.
static bool is_read(const Elf64_Shdr *section)
{
    return is_code(section) || section->sh_type == SHT_SYMTAB || section->sh_type == SHT_STRTAB ||
           cubin_relocation_count(section) > 0;
}

bool cubin_open(struct cubin *cubin, const void *image, size_t bytes)
{
    Elf64_Ehdr header;
    if (!image || bytes < sizeof header)
        return false;
    memcpy(&header, image, sizeof header);
    *cubin = (struct cubin){
        .data = image,
        .bytes = bytes,
        .architecture = architecture_of(&header),
        .section_count = header.e_shnum,
        .sections_offset = header.e_shoff,
    };
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != EM_CUDA || !holds(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
        return false;
    for (size_t i = 0; i < cubin->section_count; i++) {
        Elf64_Shdr section = cubin_section(cubin, i);
        if (is_read(&section) && !holds(cubin, section.sh_offset, section.sh_size))
            return false;
        if (section.sh_type == SHT_SYMTAB)
            cubin->symbols = section;
    }
    cubin->symbol_count = cubin->symbols.sh_size / sizeof(Elf64_Sym);
    cubin->symbol_names = cubin_section(cubin, cubin->symbols.sh_link);
    cubin->section_names = cubin_section(cubin, header.e_shstrndx);
    return cubin->section_count > 0;
}

Elf64_Shdr cubin_section(const struct cubin *cubin, size_t index)
{
    Elf64_Shdr section = {0};
    if (index < cubin->section_count)
        memcpy(&section, cubin->data + cubin->sections_offset + index * sizeof section, sizeof section);
    return section;
}

Elf64_Sym cubin_symbol(const struct cubin *cubin, size_t index)
{
    Elf64_Sym symbol = {0};
    if (index < cubin->symbol_count)
        memcpy(&symbol, cubin->data + cubin->symbols.sh_offset + index * sizeof symbol, sizeof symbol);
    return symbol;
}

static const char *string_at(const struct cubin *cubin, const Elf64_Shdr *table, size_t offset)
{
    if (table->sh_type != SHT_STRTAB || offset >= table->sh_size)
        return "";
    const char *string = (const char *)cubin->data + table->sh_offset + offset;
    return memchr(string, '\0', table->sh_size - offset) ? string : "";
}

const char *cubin_section_name(const struct cubin *cubin, size_t index)
{
    return string_at(cubin, &cubin->section_names, cubin_section(cubin, index).sh_name);
}

const char *cubin_symbol_name(const struct cubin *cubin, const Elf64_Sym *symbol)
{
    return string_at(cubin, &cubin->symbol_names, symbol->st_name);
}

const unsigned char *cubin_code(const struct cubin *cubin, const Elf64_Shdr *section)
{
    return is_code(section) ? cubin->data + section->sh_offset : NULL;
}

static size_t relocation_bytes(const Elf64_Shdr *section)
{
    return section->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

size_t cubin_relocation_count(const Elf64_Shdr *section)
{
    bool holds_relocations = section->sh_type == SHT_REL || section->sh_type == SHT_RELA;
    return holds_relocations ? section->sh_size / relocation_bytes(section) : 0;
}

// An Elf64_Rela begins like an Elf64_Rel.
Elf64_Rel cubin_relocation(const struct cubin *cubin, const Elf64_Shdr *section, size_t index)
{
    Elf64_Rel relocation;
    memcpy(&relocation, cubin->data + section->sh_offset + index * relocation_bytes(section),
           sizeof relocation);
    return relocation;
}

bool symbol_is_kernel(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_other & KERNEL_SYMBOL_BIT;
}

bool symbol_is_managed(const Elf64_Sym *symbol)
{
    return symbol->st_other & MANAGED_SYMBOL_BIT;
}
