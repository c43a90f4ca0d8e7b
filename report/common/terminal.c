#include "report/common/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "analyzer/model/places.h"
#include "support/characters.h"
#include "support/text.h"

enum {
    USUAL_ROWS = 24,
    USUAL_COLUMNS = 80,
};

// By the number of a STYLE_ character.
static const char *const style_codes[] = {NULL,           "\033[0m",    "\033[0;1m",
                                          "\033[0;1;35m", "\033[0;32m", "\033[0;2m"};

static bool uses_colour;

void terminal_choose_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    uses_colour = isatty(STDOUT_FILENO) && !(refusal && refusal[0] != '\0') && terminal &&
                  !same_string(terminal, "dumb");
}

struct screen screen_of(FILE *out)
{
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) != 0)
        return (struct screen){0};
    return (struct screen){size.ws_row > 0 ? size.ws_row : USUAL_ROWS,
                           size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS};
}

size_t screen_rows_for(struct screen screen, const char *lines)
{
    size_t rows = 0;
    size_t width = 0;
    for (const char *next = lines; *next; next++) {
        if (*next == '\033') {
            next += strcspn(next, "m");
        } else if (*next == '\n') {
            rows += 1 + (width > 0 ? (width - 1) / screen.columns : 0);
            width = 0;
        } else {
            width += (*next & 0xc0) != 0x80; // not a later byte of a character
        }
    }
    return rows;
}

static void print_character(FILE *out, const char *bytes, struct character character)
{
    if (character_is_control(character) && character.code != '\t')
        fputc('?', out);
    else
        fwrite(bytes, 1, character.length, out);
}

void print_line(FILE *out, const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&line, format, arguments);
    va_end(arguments);
    bool is_styled = false;
    for (const char *next = text_string(&line); *next;) {
        struct character character = character_at(next);
        if (character.code >= COUNT_OF(style_codes)) {
            print_character(out, next, character);
        } else if (uses_colour && out != stderr) {
            fputs(style_codes[character.code], out);
            is_styled = *next != STYLE_PLAIN[0];
        }
        next += character.length;
    }
    fprintf(out, "%s\n", is_styled ? style_codes[(int)STYLE_PLAIN[0]] : "");
    text_free(&line);
}

void print_source_line(FILE *out, unsigned number, const char *text)
{
    if (text[0] != '\0')
        print_line(out, STYLE_FAINT "%5u |" STYLE_PLAIN " %s", number, text);
}

void print_at_site(FILE *out, const struct recording *recording, uint32_t stack, const char *format, ...)
{
    struct arena arena = {0};
    const struct frame *site = stack_site(recording, stack);
    va_list arguments;
    va_start(arguments, format);
    print_line(out, STYLE_STRONG "%s:" STYLE_PLAIN " %s", frame_place(&arena, recording, site),
               arena_format_list(&arena, format, arguments));
    va_end(arguments);
    if (site)
        print_source_line(out, site->line, recording->names.items[site->source]);
    arena_free(&arena);
}

int cell_width(const char *cell, int columns)
{
    return columns + (strstr(cell, "µ") != NULL);
}
