#include "fixer/reach/images.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "collector/cubin/cubin.h"
#include "fat_binary_format.h"
#include "fixer/base/system_symbols.h"
#include "inject/macros.h"

// Device printf is a call of this function.
#define PRINTING_FUNCTION "vprintf"

// The device runtime's functions have one of these in their names.
static bool names_device_runtime(const char *text, size_t bytes)
{
    static const char *const parts[] = {"cudaCDP", "cuda_syscall_cnp", "cudaLaunchDevice", "cudaGraphLaunch"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (memmem(text, bytes, parts[i], strlen(parts[i])))
            return true;
    }
    return false;
}

static unsigned traits_of_ptx(const char *text, size_t bytes)
{
    const char managed[] = ".managed";
    if (!memmem(text, bytes, ".version", strlen(".version")))
        return IMAGE_IS_UNREAD;
    return (memmem(text, bytes, PRINTING_FUNCTION, strlen(PRINTING_FUNCTION)) ? IMAGE_MAY_PRINT : 0) |
           (memmem(text, bytes, managed, strlen(managed)) ? IMAGE_HAS_MANAGED_VARIABLES : 0) |
           (names_device_runtime(text, bytes) ? IMAGE_GIVES_WORK : 0);
}

static unsigned traits_of_cubin(const void *image, size_t bytes)
{
    struct cubin cubin;
    unsigned traits = 0;
    if (!cubin_open(&cubin, image, bytes))
        return IMAGE_IS_UNREAD;
    for (size_t i = 0; i < cubin.symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(&cubin, i);
        const char *name = cubin_symbol_name(&cubin, &symbol);
        if (strcmp(name, PRINTING_FUNCTION) == 0)
            traits |= IMAGE_MAY_PRINT;
        if (names_device_runtime(name, strlen(name)))
            traits |= IMAGE_GIVES_WORK;
        if (symbol_is_managed(&symbol))
            traits |= IMAGE_HAS_MANAGED_VARIABLES;
    }
    return traits;
}

// The libraries are not linked, so that they cannot take the place of a program's own.
static void *unpacker(const char *library, const char *name)
{
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    void *function = handle ? system_symbol(handle, name) : NULL;
    dlerror();
    return function;
}

static bool unpack(const struct fat_image *header, const void *body, void *unpacked)
{
    if (header->flags & FAT_IMAGE_ZSTD) {
        size_t (*decompress)(void *, size_t, const void *, size_t) =
            unpacker("libzstd.so.1", "ZSTD_decompress");
        return decompress && decompress(unpacked, header->unpacked_bytes, body, header->packed_bytes) ==
                                 header->unpacked_bytes;
    }
    int (*decompress)(const void *, void *, int, int) = unpacker("liblz4.so.1", "LZ4_decompress_safe");
    return decompress && decompress(body, unpacked, (int)header->packed_bytes, (int)header->unpacked_bytes) ==
                             (int)header->unpacked_bytes;
}

static unsigned traits_of_body(const struct fat_image *header, const void *body, size_t bytes)
{
    return header->kind == FAT_IMAGE_PTX ? traits_of_ptx(body, bytes) : traits_of_cubin(body, bytes);
}

static unsigned traits_of_part(const struct fat_image *header, const void *body)
{
    if (!(header->flags & (FAT_IMAGE_LZ4 | FAT_IMAGE_ZSTD)))
        return traits_of_body(header, body, header->body_bytes);
    if (header->unpacked_bytes > INT_MAX || header->packed_bytes > header->body_bytes)
        return IMAGE_IS_UNREAD;
    void *unpacked = malloc(header->unpacked_bytes);
    unsigned traits = unpacked && unpack(header, body, unpacked)
                          ? traits_of_body(header, unpacked, header->unpacked_bytes)
                          : IMAGE_IS_UNREAD;
    free(unpacked);
    return traits;
}

static bool can_run(const struct fat_image *header, unsigned architecture)
{
    if (architecture == 0)
        return true;
    return header->architecture <= architecture &&
           (header->kind != FAT_IMAGE_CUBIN || header->architecture / 10 == architecture / 10);
}

enum fit {
    NOTHING_FITS,
    MAY_FIT, // code for another GPU of the family may be for that one alone
    FITS,
};

static enum fit add_parts(const struct fat_container *container, enum fat_image_kind kind,
                          unsigned architecture, unsigned *traits)
{
    const char *next = (const char *)container + container->header_bytes;
    const char *end = next + container->body_bytes;
    enum fit fit = NOTHING_FITS;
    struct fat_image header;
    for (; end - next >= (ptrdiff_t)sizeof header; next += header.header_bytes + header.body_bytes) {
        memcpy(&header, next, sizeof header);
        if (header.header_bytes < sizeof header || header.header_bytes > end - next ||
            header.body_bytes > (size_t)(end - next) - header.header_bytes) {
            *traits |= IMAGE_IS_UNREAD;
            break;
        }
        if (header.kind == kind && can_run(&header, architecture)) {
            *traits |= traits_of_part(&header, next + header.header_bytes);
            fit = fit == FITS || header.architecture == architecture ? FITS : MAY_FIT;
        }
    }
    return fit;
}

// The driver compiles PTX where no machine code fits, or where it is told to.
static unsigned traits_of_container(const struct fat_container *container, unsigned architecture)
{
    unsigned traits = 0;
    if (container->magic != FAT_CONTAINER_MAGIC)
        return IMAGE_IS_UNREAD;
    bool is_forced = getenv("CUDA_FORCE_PTX_JIT") || getenv("CUDA_FORCE_JIT");
    enum fit fit = add_parts(container, FAT_IMAGE_CUBIN, architecture, &traits);
    bool has_code = fit != NOTHING_FITS && !is_forced;
    if (fit != FITS || is_forced)
        has_code |= add_parts(container, FAT_IMAGE_PTX, architecture, &traits) != NOTHING_FITS;
    return has_code ? traits : traits | IMAGE_IS_UNREAD;
}

// The driver is not told the size of an image either: it has accepted this one, so its headers hold.
unsigned image_traits(const void *image, unsigned architecture)
{
    uint32_t magic;
    memcpy(&magic, image, sizeof magic);
    if (magic == FAT_WRAPPER_MAGIC)
        return traits_of_container(((const struct fat_wrapper *)image)->container, architecture);
    if (magic == FAT_CONTAINER_MAGIC)
        return traits_of_container(image, architecture);
    if (memcmp(image, ELFMAG, SELFMAG) == 0)
        return traits_of_cubin(image, PTRDIFF_MAX);
    return traits_of_ptx(image, strlen(image));
}
