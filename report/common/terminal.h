// Text for a terminal. Names and source lines come from a recording, which may come from anyone.
#pragma once

#include <stdio.h>

#include "store/recording.h"

// In a line, these start a style, up to the next of them. They are dropped unless colour is on.
#define STYLE_PLAIN "\1"
#define STYLE_STRONG "\2"
#define STYLE_PROBLEM "\3"
#define STYLE_GAIN "\4"
#define STYLE_FAINT "\5"

// Turns colour on if standard output is a terminal that has it, and NO_COLOR is not set.
void terminal_choose_colour(void);

struct screen {
    size_t rows; // 0 if the output is no terminal
    size_t columns;
};

struct screen screen_of(FILE *out);

// How many rows these lines take, where long ones wrap.
size_t screen_rows_for(struct screen screen, const char *lines);

// Prints a line and its line feed. Other controls than tabs are shown as '?': see character_is_control.
void print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

// "   88 | text"
void print_source_line(FILE *out, unsigned number, const char *text);

// "solver.cu:88: text", and then the source line if there is one.
void print_at_site(FILE *out, const struct recording *recording, uint32_t stack, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

// For "%*s": the width in bytes that gives a cell this many columns. The µ of µs takes two bytes.
int cell_width(const char *cell, int columns);
#define CELL(columns, cell) cell_width(cell, columns), (cell)
