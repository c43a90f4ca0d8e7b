#include "store/unit_names.h"

#include <string.h>

#include "support/path.h"

#define NVCC_SUFFIX ".cudafe1."

bool unit_name_is_nvccs(const char *unit_name)
{
    return strstr(path_name(unit_name), NVCC_SUFFIX) != NULL;
}

static const char *without_temporary_prefix(const char *name)
{
    const char *dash = starts_with(name, "tmpxft_") ? strchr(name, '-') : NULL;
    const char *prefix_end = dash ? strchr(dash, '_') : NULL;
    return prefix_end ? prefix_end + 1 : name;
}

static bool has_stem(const char *unit_name, const char *stem, size_t length)
{
    const char *name = without_temporary_prefix(path_name(unit_name));
    return strncmp(name, stem, length) == 0 &&
           matches_any(name + length, NVCC_SUFFIX "* .compute_*" NVCC_SUFFIX "*");
}

enum resemblance unit_name_resemblance(const char *unit_name, const char *path)
{
    const char *name = path_name(path);
    const char *suffix = strrchr(name, '.');
    bool is_source = suffix && matches_any(suffix, ".cu .cpp .cc .cxx .c");
    if (has_stem(unit_name, name, suffix ? (size_t)(suffix - name) : strlen(name)))
        return is_source ? RESEMBLES_FULLY : RESEMBLES_BY_STEM;
    return is_source ? RESEMBLES_BY_SUFFIX : RESEMBLES_NOT;
}
