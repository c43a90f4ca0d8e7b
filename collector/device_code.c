#include "collector/device_code.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

#include "vocabulary.h"

enum {
    MANAGED_SYMBOL_BIT = 4
}; // in st_other

struct image {
    const char *data;
    size_t bytes;
    const Elf64_Shdr *sections;
    size_t section_count;
    size_t section_names;
};

static bool holds(const struct image *image, size_t offset, size_t bytes)
{
    return offset <= image->bytes && bytes <= image->bytes - offset;
}

static bool string_starts_with(const struct image *image, size_t table, size_t index, const char *prefix)
{
    if (table >= image->section_count)
        return false;
    size_t offset = image->sections[table].sh_offset + index;
    return holds(image, offset, strlen(prefix)) && memcmp(image->data + offset, prefix, strlen(prefix)) == 0;
}

static bool section_starts_with(const struct image *image, size_t section, const char *prefix)
{
    return section < image->section_count &&
           string_starts_with(image, image->section_names, image->sections[section].sh_name, prefix);
}

// The compiler and the toolkit's headers put constants among the variables: strings, tables, and empty
// objects of one byte.
static unsigned symbol_flags(const struct image *image, const Elf64_Shdr *table, const Elf64_Sym *symbol)
{
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT ||
        !section_starts_with(image, symbol->st_shndx, ".nv.global"))
        return 0;
    if (symbol->st_other & MANAGED_SYMBOL_BIT)
        return PROCESS_MANAGED_VARIABLES;
    size_t names = table->sh_link;
    bool is_constant = string_starts_with(image, names, symbol->st_name, "$") ||
                       string_starts_with(image, names, symbol->st_name, "__") ||
                       string_starts_with(image, names, symbol->st_name, "_ZTV") ||
                       (symbol->st_size == 1 && string_starts_with(image, names, symbol->st_name, "_ZN"));
    return is_constant ? 0 : PROCESS_DEVICE_VARIABLES;
}

static unsigned section_flags(const struct image *image, size_t index)
{
    const Elf64_Shdr *section = &image->sections[index];
    if (section_starts_with(image, index, ".debug_info"))
        return PROCESS_DEVICE_DEBUG;
    if (section->sh_type != SHT_SYMTAB || !holds(image, section->sh_offset, section->sh_size))
        return 0;
    unsigned flags = 0;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image->data + section->sh_offset);
    for (size_t i = 0; i < section->sh_size / sizeof *symbols; i++)
        flags |= symbol_flags(image, section, &symbols[i]);
    return flags;
}

unsigned device_code_flags(const void *image_data, size_t bytes)
{
    const Elf64_Ehdr *header = image_data;
    struct image image = {.data = image_data, .bytes = bytes};
    if (!header || bytes < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !holds(&image, header->e_shoff, header->e_shnum * sizeof *image.sections))
        return PROCESS_DEVICE_VARIABLES;
    image.sections = (const Elf64_Shdr *)(image.data + header->e_shoff);
    image.section_count = header->e_shnum;
    image.section_names = header->e_shstrndx;
    unsigned flags = 0;
    for (size_t i = 0; i < image.section_count; i++)
        flags |= section_flags(&image, i);
    return flags;
}
