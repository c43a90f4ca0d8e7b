#include "fixer/entry/lookups.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <string.h>

#include "fixer/base/system_symbols.h"
#include "fixer/entry/process.h"

enum {
    MOST_TOOL_SEGMENTS = 16
};

// The driver's compilers and these allocators read clocks for themselves, and hold locks meanwhile.
#define TOOL_LIBRARIES                                                                            \
    "lib@(cuda.so|cupti.so|nvidia-@(ml.so|ptxjitcompiler|nvvm|gpucomp)|cuadvise-|ToolsInjection|" \
    "@(je|tc|mi)malloc)*"

#define C_LIBRARIES "@(libc|libdl|librt|libpthread|libutil|linux-vdso).so*"

// Their work does not pass through the functions that we see.
#define UNSEEN_LIBRARIES "lib@(nvoptix|nvcuvid|nvidia-encode|nvidia-opticalflow|nvidia-fbc|gdrapi).so*"

static bool lies_in(uintptr_t address, const char *libraries, struct module_place *place)
{
    return module_place_find(address, place) && fnmatch(libraries, place->name, FNM_EXTMATCH) == 0;
}

// The driver's threads read the clock very often, so its code is known without asking the loader.
bool is_tools_code(uintptr_t address)
{
    static struct {
        _Atomic uintptr_t start;
        _Atomic uintptr_t end;
    } segments[MOST_TOOL_SEGMENTS];
    static atomic_size_t count;
    for (size_t i = 0; i < count && i < MOST_TOOL_SEGMENTS; i++) {
        if (address < segments[i].end && address >= segments[i].start)
            return true;
    }
    struct module_place place;
    if (!lies_in(address, TOOL_LIBRARIES, &place))
        return false;
    size_t index = count++;
    if (index < MOST_TOOL_SEGMENTS) {
        segments[index].start = place.start;
        segments[index].end = place.end;
    }
    return true;
}

// An executable that is not position-independent may have an address for a function that it does not define.
bool has_unknown_allocator(void)
{
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    struct module_place place;
    void *allocate = system_symbol(RTLD_DEFAULT, "malloc");
    if (dladdr1(allocate, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
        symbol->st_shndx == SHN_UNDEF)
        allocate = system_symbol(RTLD_NEXT, "malloc");
    return !lies_in((uintptr_t)allocate, "@(libc|lib[altm]san|libclang_rt*).so*", &place) &&
           !is_tools_code((uintptr_t)allocate);
}

static void *wrap(const struct slot *wanted)
{
    void *stub = slots_wrap(wanted);
    if (!stub)
        process_stop_fixing("the program looked up too many of the driver's functions");
    return stub ? stub : wanted->function;
}

// A function has one address, whether the program links it or looks it up.
static void *wrap_symbol(const char *name, void *function)
{
    bool is_linked = system_symbol(RTLD_NEXT, name) == function;
    dlerror();
    for (size_t index = FIRST_DRIVER_SLOT; is_linked && index < FIRST_SPARE_SLOT; index++) {
        if (strcmp(slots[index].name, name) == 0)
            return stub_of(index);
    }
    return wrap(&(struct slot){name, function});
}

static bool is_drivers_name(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}

// A library that defines the function itself may be the one that our stub passes it on to.
static bool is_interposer(uintptr_t caller, const char *name)
{
    struct module_place next;
    return is_tools_code(caller) || !module_place_find((uintptr_t)system_symbol(RTLD_NEXT, name), &next) ||
           (caller >= next.start && caller < next.end);
}

// A sanitizer looks up names as it starts, when its strcmp does not work yet.
static bool are_equal(const char *first, const char *second)
{
    while (*first && *first == *second) {
        first++;
        second++;
    }
    return *first == *second;
}

// Python's ctypes, for one, asks the C library itself. That takes some clocks from the kernel's library.
static bool look_up_host_function(struct entry *entry, void *handle, const char *name)
{
    size_t index = 0;
    struct module_place place;
    while (index < FIRST_DRIVER_SLOT && !are_equal(slots[index].name, name))
        index++;
    if (index == FIRST_DRIVER_SLOT || is_inside_fixer ||
        !lies_in((uintptr_t)system_symbol(handle, name), C_LIBRARIES, &place) ||
        is_interposer(entry->caller, name))
        return false;
    entry->result = (uintptr_t)stub_of(index);
    return true;
}

// The executable finds our stub, and a library that defines the function is called by that. Any other gets
// the driver's own.
static void note_next_lookup(uintptr_t caller, const char *name)
{
    struct module_place own;
    bool is_known = module_place_find(caller, &own);
    uintptr_t next = (uintptr_t)system_symbol(RTLD_NEXT, name);
    bool is_seen = is_known && (own.name[0] == '\0' || (next >= own.start && next < own.end));
    if (!is_seen && driver_function(name))
        process_stop_fixing("a library looked up a function of the driver's with RTLD_NEXT");
}

// Where one of our exports is found, the program must not take it for a driver that is not there.
bool look_up_symbol(struct entry *entry)
{
    void *handle = (void *)entry->registers[0];
    const char *name = (const char *)entry->registers[1];
    struct module_place place;
    if (!name)
        return false;
    if (!is_drivers_name(name))
        return handle != RTLD_NEXT && look_up_host_function(entry, handle, name);
    if (is_tools_code(entry->caller))
        return false;
    if (handle == RTLD_NEXT) {
        note_next_lookup(entry->caller, name);
        return false;
    }
    if (lies_in(entry->caller, UNSEEN_LIBRARIES, &place))
        process_stop_fixing("the program uses a library whose work on the GPU cannot be seen");
    void *function = system_symbol(handle, name);
    if (slot_of_stub(function) && !driver_function(name))
        function = system_symbol(RTLD_NEXT, name);
    else if (function && lies_in((uintptr_t)function, "libcuda.so*", &place))
        function = wrap_symbol(name, function);
    else
        return false;
    entry->result = (uintptr_t)function;
    return true;
}

static void *function_in_version(const char *name, int version, uint64_t flags)
{
    CUresult (*look_up)(const char *, void **, int, uint64_t) = driver_function("cuGetProcAddress");
    void *function = NULL;
    return look_up && look_up(name, &function, version, flags) == CUDA_SUCCESS ? function : NULL;
}

// The handler is found now, as the driver answers no more once it shuts down.
CUresult handle_function_lookup(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    const char *name = call_pointer(call, 0);
    void **function = call_pointer(call, 1);
    uint64_t flags = call->words[3];
    if (status == CUDA_SUCCESS && *function && !slot_of_stub(*function))
        *function = wrap(
            &(struct slot){name, *function, row_of_address(name, *function, function_in_version, flags),
                           flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, .is_by_version = true});
    return status;
}

const struct row *slot_resolve(struct slot *slot)
{
    if (slot->row)
        return slot->row;
    if (!slot->function)
        slot->function = system_symbol(RTLD_NEXT, slot->name);
    // The caller may have had a function of this name that loads the driver.
    if (!slot->function && dlopen(DRIVER_FILE, RTLD_LAZY))
        slot->function = driver_function(slot->name);
    if (!slot->function)
        return NULL;
    if (!slot->is_by_version)
        slot->has_per_thread_default = strstr(slot->name, "_pt") != NULL;
    slot->row = slot->is_by_version ? row_by_pattern(slot->name) : row_of_symbol(slot->name);
    return slot->row;
}
