#include "store/import_stacks.h"

#include <string.h>

#include "store/limits.h"
#include "store/spool_reader.h"
#include "support/path.h"

static const char tool_libraries[] =
    "libcuadvise-collector.so* libcuadvise-fixer.so* libcupti.so* libcuda.so* libunwind*.so*";
static const char network_libraries[] =
    "libmpi* libopen-pal* mca_* libuc[pmst]* libfabric* libnccl* libnvshmem* libgdrapi* libcufile* libpsm*";

void stack_importer_define(struct stack_importer *importer, const struct spool_header *record)
{
    if (record->type == SPOOL_MODULE) {
        module_history_add(&importer->modules, (const struct spool_module *)record);
        return;
    }
    uint64_t key = record->type == SPOOL_STACK ? ((const struct spool_stack *)record)->key
                                               : ((const struct spool_script_frame *)record)->key;
    array_push(&importer->definitions, record);
    map_put(&importer->definition_numbers, key, (uint32_t)importer->definitions.count);
}

static const void *definition(const struct stack_importer *importer, uint64_t key, enum spool_type type)
{
    uint32_t number = map_get(&importer->definition_numbers, key);
    return number != 0 && importer->definitions.items[number - 1]->type == type
               ? importer->definitions.items[number - 1]
               : NULL;
}

static bool is_executable(const struct spool_module *module)
{
    return module->path[0] == '\0';
}

static const char *path_of(const struct stack_importer *importer, const struct spool_module *module)
{
    return is_executable(module) ? importer->executable : module->path;
}

static bool is_tool(const struct spool_module *module)
{
    return matches_any(path_name(module->path), tool_libraries);
}

static struct module_file file_of(const struct stack_importer *importer, const struct spool_module *module)
{
    return (struct module_file){path_of(importer, module), &module->identity, is_executable(module),
                                is_tool(module)};
}

static struct module_address address_in(const struct stack_importer *importer,
                                        const struct spool_module *module, uint64_t address)
{
    return (struct module_address){file_of(importer, module), address - module->bias};
}

static uint64_t address_key(const struct module_address *address)
{
    return address->file.path ? hash_pair(module_file_key(&address->file), address->offset) : 0;
}

// With the tail calls that led from there to the callee, which has no path if it is not known.
static void append_native_frames(struct stack_importer *importer, const struct module_address *address,
                                 const struct module_address *callee, id_array *frames)
{
    uint64_t key = hash_pair(address_key(address), address_key(callee));
    id_array *known = &importer->address_frames;
    uint32_t position = map_get(&importer->resolved_addresses, key);
    if (position == 0) {
        array_push(known, 0);
        position = (uint32_t)known->count;
        if (callee->file.path)
            symbols_resolve_tail_calls(importer->symbols, address, callee, &importer->files, known);
        symbols_resolve(importer->symbols, address, known);
        known->items[position - 1] = (uint32_t)known->count - position;
        map_put(&importer->resolved_addresses, key, position);
    }
    for (uint32_t i = 0; i < known->items[position - 1]; i++)
        array_push(frames, known->items[position + i]);
}

static void append_script_frame(struct stack_importer *importer, uint64_t key, id_array *frames)
{
    const struct spool_script_frame *script = definition(importer, key, SPOOL_SCRIPT_FRAME);
    const char *separator = script ? strchr(script->text, '\n') : NULL;
    if (!separator)
        return;
    struct interner *interner = importer->interner;
    const char *name =
        arena_substring(&interner->recording->arena, script->text, (size_t)(separator - script->text));
    struct frame frame = {
        .function = intern_name(interner, name),
        .file = intern_file(interner, separator + 1, false, 0),
        .line = script->line,
        .flags = FRAME_SCRIPT,
    };
    array_push(frames, intern_frame(interner, frame));
}

static bool is_interpreter(const struct stack_importer *importer, const struct spool_module *module)
{
    return matches_any(path_name(path_of(importer, module)), "python* libpython*");
}

// In a Python program, the script's frames take the place of the interpreter's and of all that lies beyond.
static uint32_t resolve(struct stack_importer *importer, const struct spool_stack *stack)
{
    id_array frames = {0};
    struct module_address callee = {0};
    bool has_script = spool_frame_count(stack) > stack->native_count;
    for (size_t i = 0; i < stack->native_count; i++) {
        // A return address may belong to the line after the call.
        uint64_t address = stack->frames[i] - (i > 0 || !stack->starts_at_fault);
        const struct spool_module *module = module_history_find(&importer->modules, address, stack->time_ns);
        if (module && has_script && is_interpreter(importer, module))
            break;
        struct module_address place =
            module ? address_in(importer, module, address) : (struct module_address){0};
        if (module && !place.file.is_tool)
            append_native_frames(importer, &place, &callee, &frames);
        callee = place;
    }
    for (size_t i = stack->native_count; i < spool_frame_count(stack); i++)
        append_script_frame(importer, stack->frames[i], &frames);
    frames.count = LESSER(frames.count, MOST_STACK_FRAMES);
    uint32_t id = intern_stack(importer->interner, &frames);
    array_free(&frames);
    return id;
}

uint32_t stack_importer_resolve(struct stack_importer *importer, uint64_t key)
{
    uint32_t number = map_get(&importer->resolved_stacks, key);
    if (number == 0) {
        const struct spool_stack *stack = definition(importer, key, SPOOL_STACK);
        number = 1 + (stack ? resolve(importer, stack) : 0);
        map_put(&importer->resolved_stacks, key, number);
    }
    return number - 1;
}

bool stack_importer_is_in_network_library(struct stack_importer *importer, uint64_t key)
{
    const struct spool_stack *stack = definition(importer, key, SPOOL_STACK);
    for (size_t i = 0; stack && i < stack->native_count; i++) {
        const struct spool_module *module =
            module_history_find(&importer->modules, stack->frames[i], stack->time_ns);
        if (module && matches_any(path_name(module->path), network_libraries))
            return true;
    }
    return false;
}

// The runtime may be linked into the caller's module, without debug info. The caller of another library that
// has none says nothing about how it was built itself.
void stack_importer_note_per_thread_call(struct stack_importer *importer, uint64_t key)
{
    const struct spool_stack *stack = definition(importer, key, SPOOL_STACK);
    const struct spool_module *calling = NULL;
    for (size_t i = 0; stack && i < stack->native_count; i++) {
        uint64_t address = stack->frames[i] - 1;
        const struct spool_module *module = module_history_find(&importer->modules, address, stack->time_ns);
        if (!module || is_tool(module) || matches_any(path_name(module->path), "libcudart*.so*"))
            continue;
        if (calling && module != calling)
            return;
        calling = module;
        struct module_address place = address_in(importer, module, address);
        if (symbols_note_per_thread_call(importer->symbols, &place))
            return;
    }
}

void stack_importer_list_sources(struct stack_importer *importer)
{
    struct map seen = {0};
    array_each (listing, &importer->modules.listings) {
        struct module_file file = file_of(importer, *listing);
        uint64_t key = module_file_key(&file);
        if (map_get(&seen, key) || file.is_tool || is_interpreter(importer, *listing))
            continue;
        map_put(&seen, key, 1);
        array_push(&importer->files, file);
        symbols_list_sources(importer->symbols, &file);
    }
    map_free(&seen);
}

void stack_importer_free(struct stack_importer *importer)
{
    module_history_free(&importer->modules);
    array_free(&importer->files);
    array_free(&importer->definitions);
    array_free(&importer->address_frames);
    map_free(&importer->definition_numbers);
    map_free(&importer->resolved_stacks);
    map_free(&importer->resolved_addresses);
}
