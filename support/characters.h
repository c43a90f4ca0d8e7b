// Reads text character by character, to find those that must not reach a terminal as they are.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct character {
    uint32_t code;
    size_t length; // in bytes
};

// The first of a string. A byte that starts no UTF-8 character is taken to be Latin-1.
struct character character_at(const char *text);

// Whether it steers a terminal, ends a line, or changes the direction of the text around it. A tab does.
bool character_is_control(struct character character);
