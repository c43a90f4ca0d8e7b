// The configuration of a launch, as it is written.
#pragma once

#include "advisor/tree/syntax.h"

enum {
    CONFIGURATION_PARTS = 4
};

// What stands between <<< and >>>.
struct configuration {
    uint32_t start;
    uint32_t end;
    size_t parts; // 0 if the text does not show them
};

struct configuration find_configuration(const struct node *launch);
