#include "collector/guard/guard_policy.h"

#include <dlfcn.h>

#include <link.h>
#include <stdio.h>

#include "collector/guard/host_events.h"
#include "collector/guard/messages.h"
#include "collector/guard/protection.h"
#include "collector/hook/hook.h"
#include "collector/stacks/loaded_modules.h"
#include "inject/next_symbol.h"

static bool is_c_librarys_heap;
static atomic_bool has_given_up;
static atomic_bool has_given_up_pageable;

static void explain(enum process_flag flag, const char *memory, const char *cause)
{
    char message[256];
    snprintf(message, sizeof message, "%s was not watched, since %s: calls that depend on it are unknown",
             memory, cause);
    thread_write_note(flag, message);
}

static void lift_all(void)
{
    host_events_access_for_call(0, UINTPTR_MAX, TOUCH_READ | TOUCH_WRITE | TOUCH_UNCERTAIN);
}

void guard_policy_give_up(const char *cause)
{
    if (!collector.recording || !collector.takes_evidence || atomic_exchange(&has_given_up, true))
        return;
    struct interruption interruption = collector_enter();
    explain(PROCESS_NO_GUARDS, "host memory", cause);
    lift_all();
    collector_leave(interruption);
}

bool guard_policy_allows_guards(void)
{
    struct thread_state *thread = has_given_up ? NULL : thread_state_get();
    if (thread)
        loaded_modules_update(thread);
    const char *hazard = messages_problem() ? messages_problem()
                                            : loaded_modules_hazard(inside_mpi || messages_are_followed());
    if (hazard)
        guard_policy_give_up(hazard);
    if (hook_problem())
        guard_policy_give_up(hook_problem());
    return !has_given_up && collector.is_in_window;
}

void guard_policy_look_for_hazards(void)
{
    if (inside_collector || !collector.is_in_window || !guard_may_overlap(0, UINTPTR_MAX))
        return;
    struct interruption interruption = collector_enter();
    guard_policy_allows_guards();
    collector_leave(interruption);
}

static void give_up_pageable(const char *cause)
{
    if (!atomic_exchange(&has_given_up_pageable, true))
        explain(PROCESS_NO_PAGEABLE_GUARDS, "pageable memory", cause);
}

static bool lie_together(const void *one, const void *other)
{
    Dl_info first;
    Dl_info second;
    return dladdr(one, &first) && dladdr(other, &second) && first.dli_fbase == second.dli_fbase;
}

// An executable with fixed addresses, as Debian's and Ubuntu's Python are, has a stub for each function whose
// address it takes, and dlsym finds that. The stub leads to the first library that defines the function.
static bool is_stub(const void *function)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(function, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF;
}

// A library's handle also finds what the libraries that it needs define.
static const void *defined_by(const struct link_map *library, const char *name)
{
    void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    Dl_info place;
    struct link_map *owner = NULL;
    const void *function = dlsym(handle, name);
    NEXT(dlclose)(handle);
    return function && dladdr1(function, &place, (void **)&owner, RTLD_DL_LINKMAP) && owner == library
               ? function
               : NULL;
}

static const void *function_in_use(const char *name)
{
    Dl_info place;
    struct link_map *module = NULL;
    const void *function = dlsym(RTLD_DEFAULT, name);
    if (!is_stub(function) || !dladdr1(function, &place, (void **)&module, RTLD_DL_LINKMAP))
        return function;
    for (function = NULL; !function && module->l_next; module = module->l_next)
        function = defined_by(module->l_next, name);
    return function;
}

// Another allocator takes blocks back unseen, and a guard would stay on whatever is put there next.
void guard_policy_init(void)
{
    is_c_librarys_heap = lie_together(function_in_use("malloc"), dlsym(RTLD_NEXT, "gnu_get_libc_version")) &&
                         lie_together(function_in_use("free"), &collector);
}

// The GPU obeys a mapping's rights, and does not see protection keys.
bool guard_policy_allows_pageable(void)
{
    if (!is_c_librarys_heap)
        give_up_pageable("the program has an allocator of its own");
    if (collector.gpu_reaches_pageable_memory && !protection_has_keys())
        give_up_pageable("this GPU can use it directly");
    return !has_given_up_pageable;
}

void guard_policy_note_direct_access(void)
{
    if (has_given_up_pageable)
        return;
    give_up_pageable("a kernel was given a pointer into it");
    lift_all();
}
