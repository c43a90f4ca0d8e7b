// Text for a terminal. Names and source lines come from a recording, which may come from anyone.
#pragma once

#include <stdio.h>

// Prints a line and its line feed. Control characters other than tabs are shown as '?'.
void print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

// "   88 | text"
void print_source_line(FILE *out, unsigned number, const char *text);
