// Tells from the name of a unit in the debug info which source file was given to nvcc. nvcc hands the host's
// compiler a temporary file, so the unit bears that name:
//
//     /tmp/tmpxft_00004a04_00000000-6_heat.cudafe1.cpp
//     /tmp/tmpxft_00004a04_00000000-6_heat.compute_90.cudafe1.cpp    with several -gencode options
//     heat.cudafe1.cpp                                               with --keep
//     objects/any.o.cudafe1.cpp                                      with --objdir-as-tempdir
#pragma once

#include <stdbool.h>

// From worst to best.
enum resemblance {
    RESEMBLES_NOT,
    RESEMBLES_BY_SUFFIX, // it is named as sources are, and not as headers
    RESEMBLES_BY_STEM,
    RESEMBLES_FULLY,
};

bool unit_name_is_nvccs(const char *unit_name);

// For a name that is nvcc's. Of the files that the unit lists, its source resembles the name most.
enum resemblance unit_name_resemblance(const char *unit_name, const char *path);
