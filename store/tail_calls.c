#include "store/tail_calls.h"

#include <dwarf.h>
#include <string.h>

#include "support/map.h"
#include "support/path.h"

enum {
    LONGEST_CHAIN = 8,
    MOST_JUMPS_TRIED = 256,
};

// Where a chain of jumps ends, as far as there is debug info.
enum ending {
    AT_CALLEE,
    AT_CUDA, // at a function of CUDA's that is not known to be the callee
    ELSEWHERE,
    ENDING_COUNT
};

struct chain {
    struct code_place jumps[LONGEST_CHAIN];
    uint64_t statements[LONGEST_CHAIN]; // see statement_key
    size_t length;
};

struct target {
    const char *name; // NULL for a call through a pointer
    bool is_described;
    struct code_place place;
    Dwarf_Die function;
};

struct search {
    struct export_finder exports;
    struct target callee;
    struct chain chain;
    struct chain last_chains[ENDING_COUNT];
    size_t chain_counts[ENDING_COUNT];
    size_t jumps_tried;
    bool is_incomplete;
};

static bool is_call_site(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_call_site || dwarf_tag(entry) == DW_TAG_GNU_call_site;
}

static bool is_scope(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_lexical_block || dwarf_tag(entry) == DW_TAG_inlined_subroutine;
}

static bool is_jump(Dwarf_Die *site)
{
    return dwarf_hasattr(site, DW_AT_call_tail_call) || dwarf_hasattr(site, DW_AT_GNU_tail_call);
}

// An address within the instruction, or 0. Clang gives the start of a jump, and GCC its end.
static Dwarf_Addr address_of(Dwarf_Die *site)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address = 0;
    if (dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute), &address) == 0 ||
        dwarf_formaddr(dwarf_attr(site, DW_AT_low_pc, &attribute), &address) == 0)
        return address - 1;
    dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &attribute), &address);
    return address;
}

static bool find_call(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *site)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        if (is_call_site(&child) && address_of(&child) == address) {
            *site = child;
            return true;
        }
        if (is_scope(&child) && dwarf_haspc(&child, address) == 1 && find_call(&child, address, site))
            return true;
    }
    return false;
}

static void describe(struct target *target)
{
    target->is_described =
        debug_module_find_function(target->place.module, target->place.offset, &target->function);
}

static struct target target_of(const struct search *search, struct debug_module *module, Dwarf_Die *site)
{
    struct target target = {.place.module = module};
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(site, DW_AT_call_origin, &attribute), &origin) &&
        !dwarf_formref_die(dwarf_attr(site, DW_AT_abstract_origin, &attribute), &origin))
        return target;
    bool is_external = dwarf_hasattr_integrate(&origin, DW_AT_external);
    target.name = is_external ? debug_function_symbol(&origin) : NULL;
    if (debug_module_find_code(module, &origin, &target.place.offset) ||
        (target.name && search->exports.find(search->exports.context, target.name, &target.place)))
        describe(&target);
    return target;
}

// The name also tells a function that took another's place, as a preloaded one does.
static bool is_callee(const struct search *search, const struct target *target)
{
    const struct target *callee = &search->callee;
    return (target->name && callee->name && same_string(target->name, callee->name)) ||
           (target->is_described && callee->is_described && target->function.addr == callee->function.addr);
}

// The same for the jumps of one statement. GCC makes two of a wait that follows a launch, as nvcc makes the
// launch an `if`.
static uint64_t statement_key(struct code_place jump, Dwarf_Die *scope)
{
    Dwarf_Die unit;
    int number = 0;
    Dwarf_Line *line = debug_module_find_unit(jump.module, jump.offset, &unit)
                           ? dwarf_getsrc_die(&unit, jump.offset - jump.module->dwarf_bias)
                           : NULL;
    bool has_line = line && dwarf_lineno(line, &number) == 0 && number > 0;
    return has_line ? hash_pair((uintptr_t)scope->addr, (uint64_t)number) : jump.offset;
}

static void end_chain(struct search *search, enum ending ending)
{
    const struct chain *last = &search->last_chains[ending];
    if (last->length == search->chain.length &&
        memcmp(last->statements, search->chain.statements, last->length * sizeof *last->statements) == 0)
        return;
    search->last_chains[ending] = search->chain;
    search->chain_counts[ending]++;
}

static void follow_function(struct search *search, struct target *target);

static void follow_jump(struct search *search, struct debug_module *module, Dwarf_Die *scope, Dwarf_Die *site)
{
    if (search->chain.length == LONGEST_CHAIN || ++search->jumps_tried > MOST_JUMPS_TRIED ||
        address_of(site) == 0) {
        search->is_incomplete = true;
        return;
    }
    struct target target = target_of(search, module, site);
    struct code_place jump = {module, address_of(site) + module->dwarf_bias};
    search->chain.jumps[search->chain.length] = jump;
    search->chain.statements[search->chain.length++] = statement_key(jump, scope);
    if (is_callee(search, &target))
        end_chain(search, AT_CALLEE);
    else if (target.is_described)
        follow_function(search, &target);
    else
        end_chain(search,
                  target.name && matches_any(target.name, "cu[A-Z]* cuda[A-Z]*") ? AT_CUDA : ELSEWHERE);
    search->chain.length--;
}

static void follow_scope(struct search *search, struct debug_module *module, Dwarf_Die *scope)
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        if (is_call_site(&child) && is_jump(&child))
            follow_jump(search, module, scope, &child);
        else if (is_scope(&child))
            follow_scope(search, module, &child);
    }
}

static bool lists_all_jumps(Dwarf_Die *function)
{
    return dwarf_hasattr(function, DW_AT_call_all_calls) ||
           dwarf_hasattr(function, DW_AT_call_all_tail_calls) ||
           dwarf_hasattr(function, DW_AT_GNU_all_call_sites) ||
           dwarf_hasattr(function, DW_AT_GNU_all_tail_call_sites);
}

static void follow_function(struct search *search, struct target *target)
{
    search->is_incomplete |= !lists_all_jumps(&target->function);
    follow_scope(search, target->place.module, &target->function);
}

// Code without debug info may jump on to the callee. CUDA's functions are taken not to jump to each other.
static const struct chain *only_chain(const struct search *search)
{
    const size_t *counts = search->chain_counts;
    enum ending ending = counts[AT_CALLEE] > 0 ? AT_CALLEE : AT_CUDA;
    if (search->is_incomplete || counts[ending] + counts[ELSEWHERE] != 1)
        return NULL;
    return &search->last_chains[counts[ending] == 1 ? ending : ELSEWHERE];
}

void tail_calls_find(struct code_place caller, struct code_place callee, struct export_finder exports,
                     tail_call_array *found)
{
    Dwarf_Die function;
    Dwarf_Die site;
    if (!debug_module_find_function(caller.module, caller.offset, &function) ||
        !find_call(&function, caller.offset - caller.module->dwarf_bias, &site))
        return;
    struct search search = {.exports = exports, .callee.place = callee};
    search.callee.name = symbol_table_find(debug_module_symbols(callee.module), callee.offset);
    describe(&search.callee);
    struct target called = target_of(&search, caller.module, &site);
    if (!called.is_described || is_callee(&search, &called))
        return;
    follow_function(&search, &called);
    const struct chain *chain = only_chain(&search);
    for (size_t i = 0; chain && i < chain->length; i++)
        array_push(found, (struct tail_call){chain->jumps[i], true});
    if (!chain && search.jumps_tried > 0)
        array_push(found, (struct tail_call){called.place, false});
}
