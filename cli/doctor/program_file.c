#include "cli/doctor/program_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/text.h"

extern const ElfW(Ehdr) __ehdr_start; // our own, from the linker

static bool names_loader(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

// The bytes of the first section of this name, or NULL.
static Elf_Data *section_data(Elf *elf, const char *wanted)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && header.sh_type != SHT_NOBITS && same_string(name, wanted))
            return elf_getdata(section, NULL);
    }
    return NULL;
}

// Nothing else tells a static, position-independent executable from a library.
static bool is_marked_as_executable(Elf *elf)
{
    Elf_Data *entries = section_data(elf, ".dynamic");
    GElf_Dyn entry;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    }
    return false;
}

static enum program_kind kind_of(Elf *elf)
{
    GElf_Ehdr header;
    GElf_Phdr first_segment;
    if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN) ||
        !gelf_getphdr(elf, 0, &first_segment))
        return PROGRAM_OTHER;
    if (header.e_machine != __ehdr_start.e_machine ||
        header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        return PROGRAM_FOREIGN;
    if (names_loader(elf))
        return PROGRAM_DYNAMIC;
    return header.e_type == ET_EXEC || is_marked_as_executable(elf) ? PROGRAM_STATIC : PROGRAM_LIBRARY;
}

static void read_headers(struct arena *arena, Elf *elf, struct program_file *file)
{
    file->kind = kind_of(elf);
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
    file->debug_link = link ? arena_string(arena, link) : NULL;
    const Elf_Data *device_code = section_data(elf, ".nv_fatbin");
    if (device_code && device_code->d_buf)
        file->device_images = fat_binary_count_images(device_code->d_buf, device_code->d_size);
}

// nvcc compiles a temporary file, and names the unit after it. A split unit has no name here, and may be one.
static bool may_be_cuda(Dwarf_Die *unit)
{
    const char *name = dwarf_diename(unit);
    return !name || matches_any(name, "*.cudafe1.* *.cu");
}

static void read_units(Dwarf *dwarf, struct program_file *file)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    while (!file->has_cuda_lines && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0) {
        if (dwarf_tag(&entry) == DW_TAG_partial_unit || !dwarf_hasattr(&entry, DW_AT_stmt_list))
            continue;
        file->has_lines = true;
        file->has_cuda_lines = may_be_cuda(&entry);
    }
}

static void read_debug_info(struct arena *arena, const char *path, struct program_file *file)
{
    static const Dwfl_Callbacks callbacks = {
        .find_debuginfo = dwfl_standard_find_debuginfo,
        .section_address = dwfl_offline_section_address,
    };
    unsetenv("DEBUGINFOD_URLS"); // `record` asks no server either
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
    dwfl_report_end(session, NULL, NULL);
    Dwarf_Addr bias;
    Dwarf *dwarf = module ? dwfl_module_getdwarf(module, &bias) : NULL;
    if (dwarf) {
        const char *debug_file = NULL;
        dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
        file->debug_file = debug_file ? arena_string(arena, debug_file) : NULL;
        read_units(dwarf, file);
    }
    dwfl_end(session);
}

struct program_file program_file_read(struct arena *arena, const char *path)
{
    struct program_file file = {.kind = PROGRAM_OTHER};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return file;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF)
        read_headers(arena, elf, &file);
    elf_end(elf);
    close(descriptor);
    if (file.kind != PROGRAM_OTHER)
        read_debug_info(arena, path, &file);
    return file;
}
