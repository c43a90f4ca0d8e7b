#include "fixer/reach/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "fixer/reach/host_memory.h"
#include "fixer/reach/images.h"
#include "inject/spin_lock.h"

enum {
    HANDLE_PLACES = 1 << 16,
    MOST_PROBES = 64,
    MOST_IMAGES = 1 << 16,
    MOST_PARAMETERS = 1 << 18, // of all kernels
    LIBRARY_OPTIONS_WORD = 5,  // of cuLibraryLoadData, with their values and their count after it
};

struct image {
    const void *unread; // or NULL once `traits` holds
    unsigned traits;
};

// A module, a library, a kernel or a function.
struct handle {
    _Atomic(const void *) key;
    _Atomic(struct image *) image; // or NULL
    atomic_bool has_facts;
    atomic_bool has_run;
    atomic_uint era; // in which it was last handed out
    struct kernel_facts facts;
};

static struct handle handles[HANDLE_PLACES];
static struct image images[MOST_IMAGES];
static atomic_size_t image_count;
static struct parameter parameters[MOST_PARAMETERS];
static size_t parameter_count;
static atomic_bool are_handles_distrusted;
static atomic_bool are_clusters_distrusted;
static atomic_uint era;

// Taken only for a kernel's first launch.
static struct spin_lock learning;

static struct handle *find_handle(const void *key, bool may_add)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t first = (uintptr_t)key * golden_ratio >> 32;
    for (size_t i = 0; key && i < MOST_PROBES; i++) {
        struct handle *handle = &handles[(first + i) % HANDLE_PLACES];
        const void *seen = handle->key;
        if (!seen && (!may_add || atomic_compare_exchange_strong(&handle->key, &seen, key)))
            return may_add ? handle : NULL;
        if (seen == key)
            return handle;
    }
    return NULL;
}

// Libraries ask for the same handle again before each launch, so what is known of it stays.
static void note_handle(const void *key, struct image *image, bool is_library_kernel)
{
    struct handle *handle = find_handle(key, true);
    if (!handle || (image && handle->image == image && handle->has_facts && handle->era == era &&
                    handle->facts.is_library_kernel == is_library_kernel))
        return;
    spin_lock(&learning);
    handle->has_facts = false;
    handle->has_run = false;
    handle->image = image;
    handle->era = era;
    handle->facts.is_library_kernel = is_library_kernel;
    spin_unlock(&learning);
}

static void read_image(struct image *image)
{
    if (image->unread)
        image->traits = image_traits(image->unread, fixed_context.architecture);
    image->unread = NULL;
    if (image->traits & IMAGE_HAS_MANAGED_VARIABLES)
        host_memory_lose_track();
}

// A program loads thousands of images whose kernels it never launches. Those that last are read when needed.
static CUresult load(const struct driver_call *call, bool image_lasts)
{
    CUresult status = call_forward(call);
    if (status != CUDA_SUCCESS)
        return status;
    size_t index = image_count++;
    struct image *image = index < MOST_IMAGES ? &images[index] : NULL;
    if (image)
        image->unread = call_pointer(call, 1);
    if (image && !image_lasts)
        read_image(image);
    note_handle(*(void **)call_pointer(call, 0), image, false);
    return status;
}

CUresult handle_module_load(const struct driver_call *call)
{
    return load(call, false);
}

CUresult handle_library_load(const struct driver_call *call)
{
    const CUlibraryOption *options = call_pointer(call, LIBRARY_OPTIONS_WORD);
    void *const *values = call_pointer(call, LIBRARY_OPTIONS_WORD + 1);
    bool image_lasts = false;
    for (size_t i = 0; options && values && i < call_unsigned(call, LIBRARY_OPTIONS_WORD + 2); i++)
        image_lasts |= options[i] == CU_LIBRARY_BINARY_IS_PRESERVED && values[i];
    return load(call, image_lasts);
}

CUresult handle_load_from_file(const struct driver_call *call)
{
    CUresult status = call_forward(call);
    if (status == CUDA_SUCCESS)
        note_handle(*(void **)call_pointer(call, 0), NULL, false);
    return status;
}

static CUresult derive(const struct driver_call *call, bool is_library_kernel)
{
    CUresult status = call_forward(call);
    const struct handle *origin = find_handle(call_pointer(call, 1), false);
    if (status == CUDA_SUCCESS)
        note_handle(*(void **)call_pointer(call, 0), origin ? origin->image : NULL, is_library_kernel);
    return status;
}

CUresult handle_derived_function(const struct driver_call *call)
{
    return derive(call, false);
}

CUresult handle_derived_kernel(const struct driver_call *call)
{
    return derive(call, true);
}

void kernels_forget_handles(void)
{
    era++;
}

void kernels_distrust_handles(void)
{
    are_handles_distrusted = true;
}

void kernels_distrust_clusters(void)
{
    are_clusters_distrusted = true;
}

static CUresult ask_for_parameter(const struct handle *handle, size_t index, size_t *offset, size_t *bytes)
{
    if (!driver.cuFuncGetParamInfo || !driver.cuKernelGetParamInfo)
        return CUDA_ERROR_NOT_SUPPORTED;
    if (handle->facts.is_library_kernel)
        return driver.cuKernelGetParamInfo((CUkernel)handle->key, index, offset, bytes);
    return driver.cuFuncGetParamInfo((CUfunction)handle->key, index, offset, bytes);
}

static int learn_parameters(const struct handle *handle)
{
    for (int count = 0; parameter_count < MOST_PARAMETERS; count++) {
        size_t offset;
        size_t bytes;
        CUresult status = ask_for_parameter(handle, (size_t)count, &offset, &bytes);
        if (status != CUDA_SUCCESS)
            return status == CUDA_ERROR_INVALID_VALUE ? count : -1;
        parameters[parameter_count++] = (struct parameter){(uint16_t)offset, (uint16_t)bytes};
    }
    return -1;
}

static bool has_clusters(const struct handle *handle)
{
    const CUfunction_attribute attribute = CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
    int width = 0;
    if (handle->facts.is_library_kernel && driver.cuKernelGetAttribute)
        driver.cuKernelGetAttribute(&width, attribute, (CUkernel)handle->key, fixed_context.device);
    else if (!handle->facts.is_library_kernel && driver.cuFuncGetAttribute)
        driver.cuFuncGetAttribute(&width, attribute, (CUfunction)handle->key);
    return width > 0;
}

static void learn(struct handle *handle)
{
    spin_lock(&learning);
    struct image *image = handle->image;
    if (!handle->has_facts) {
        if (image)
            read_image(image);
        handle->facts.may_print = !image || image->traits & IMAGE_MAY_PRINT;
        handle->facts.may_give_work = !image || image->traits & IMAGE_GIVES_WORK;
        handle->facts.parameters = &parameters[parameter_count];
        handle->facts.parameter_count = learn_parameters(handle);
        handle->facts.has_clusters = has_clusters(handle);
        handle->has_facts = true;
    }
    spin_unlock(&learning);
}

struct kernel_facts kernel_facts_of(CUfunction function)
{
    struct handle *handle = are_handles_distrusted ? NULL : find_handle(function, false);
    if (!handle)
        return (struct kernel_facts){.may_print = true, .parameter_count = -1};
    if (!handle->has_facts)
        learn(handle);
    struct kernel_facts facts = handle->facts;
    if (are_clusters_distrusted)
        facts.has_clusters = has_clusters(handle);
    facts.is_new = !handle->has_run;
    return facts;
}

void kernel_note_run(CUfunction function)
{
    struct handle *handle = find_handle(function, false);
    if (handle)
        handle->has_run = true;
}
