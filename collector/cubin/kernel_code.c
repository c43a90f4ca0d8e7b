#include "collector/cubin/kernel_code.h"

#include <stdlib.h>

#include "collector/cubin/instructions.h"

// A kernel has a section of its own, which also holds its copies of the functions that it calls. Only with
// -rdc or -G do device functions have sections of their own.
struct section_code {
    struct code_summary summary;
    bool is_kernel;
};

struct module_code {
    const struct cubin *cubin;
    struct decoder decoder;
    struct section_code *sections;
    uint32_t in_functions; // the matrix instructions that a call through a pointer may reach
};

static void summarize_sections(struct module_code *module)
{
    const struct cubin *cubin = module->cubin;
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        if (symbol_is_kernel(&symbol) && symbol.st_shndx < cubin->section_count)
            module->sections[symbol.st_shndx].is_kernel = true;
    }
    for (size_t i = 0; i < cubin->section_count; i++) {
        Elf64_Shdr header = cubin_section(cubin, i);
        const unsigned char *code = cubin_code(cubin, &header);
        struct section_code *section = &module->sections[i];
        if (code)
            section->summary = decoder_summarize(&module->decoder, code, header.sh_size);
        if (!section->is_kernel)
            module->in_functions |= section->summary.matrix_instructions;
    }
}

// A relocation elsewhere only takes the function's address.
static bool is_call(const struct module_code *module, const Elf64_Shdr *section, size_t offset)
{
    const unsigned char *code = cubin_code(module->cubin, section);
    size_t index = offset / INSTRUCTION_BYTES;
    return code && index < section->sh_size / INSTRUCTION_BYTES &&
           decoder_summarize(&module->decoder, code + index * INSTRUCTION_BYTES, INSTRUCTION_BYTES)
               .calls_by_name;
}

// Adds what the callees hold to the section that these relocations are for. True if that gained anything.
static bool inherit_from_callees(struct module_code *module, const Elf64_Shdr *relocations)
{
    const struct cubin *cubin = module->cubin;
    if (relocations->sh_info >= cubin->section_count)
        return false;
    Elf64_Shdr caller_header = cubin_section(cubin, relocations->sh_info);
    struct code_summary *caller = &module->sections[relocations->sh_info].summary;
    struct code_summary before = *caller;
    for (size_t i = 0; caller->calls_by_name && i < cubin_relocation_count(relocations); i++) {
        Elf64_Rel relocation = cubin_relocation(cubin, relocations, i);
        size_t callee = cubin_symbol(cubin, ELF64_R_SYM(relocation.r_info)).st_shndx;
        if (callee >= cubin->section_count || !is_call(module, &caller_header, relocation.r_offset))
            continue;
        caller->matrix_instructions |= module->sections[callee].summary.matrix_instructions;
        caller->calls_by_pointer |= module->sections[callee].summary.calls_by_pointer;
    }
    return caller->matrix_instructions != before.matrix_instructions ||
           caller->calls_by_pointer != before.calls_by_pointer;
}

static void follow_calls(struct module_code *module)
{
    for (bool has_gained = module->in_functions != 0; has_gained;) {
        has_gained = false;
        for (size_t i = 0; i < module->cubin->section_count; i++) {
            Elf64_Shdr section = cubin_section(module->cubin, i);
            if (cubin_relocation_count(&section) > 0 && inherit_from_callees(module, &section))
                has_gained = true;
        }
    }
}

static enum code_state state_of(const struct module_code *module, const struct code_summary *kernel)
{
    if (module->decoder.generation == 0)
        return module->cubin->architecture < FIRST_MATRIX_ARCHITECTURE ? CODE_READ : CODE_OTHER_GPU;
    bool may_reach_more = kernel->calls_by_pointer && module->in_functions & ~kernel->matrix_instructions;
    return may_reach_more ? CODE_CALLS_UNKNOWN : CODE_READ;
}

void kernel_code_read(const struct cubin *cubin, kernel_code_visitor *visit, void *context)
{
    struct module_code module = {cubin, .sections = calloc(cubin->section_count, sizeof *module.sections)};
    if (!module.sections)
        return;
    if (decoder_init(&module.decoder, cubin->architecture)) {
        summarize_sections(&module);
        follow_calls(&module);
    }
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        Elf64_Shdr section = cubin_section(cubin, symbol.st_shndx);
        if (!symbol_is_kernel(&symbol) || !cubin_code(cubin, &section))
            continue;
        const struct code_summary *summary = &module.sections[symbol.st_shndx].summary;
        struct kernel_code kernel = {cubin_symbol_name(cubin, &symbol), summary->matrix_instructions,
                                     state_of(&module, summary)};
        visit(context, &kernel);
    }
    free(module.sections);
}
