#include "report/terminal.h"

#include "support/text.h"

void print_line(FILE *out, const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&line, format, arguments);
    va_end(arguments);
    for (const unsigned char *next = (const unsigned char *)text_string(&line); *next; next++)
        fputc((*next < ' ' && *next != '\t') || *next == 0x7f ? '?' : *next, out);
    fputc('\n', out);
    text_free(&line);
}

void print_source_line(FILE *out, unsigned number, const char *text)
{
    if (text[0] != '\0')
        print_line(out, "%5u | %s", number, text);
}
