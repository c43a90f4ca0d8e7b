#include "device_output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUFFERED_LINES = 4096
};

struct printed_line {
    struct printed_line *next;
    size_t bytes;
    char text[];
};

static struct device_output buffered;
static struct device_output *running;
static FILE *hosts_output;

static void append(struct device_output *output, struct printed_line *line)
{
    line->next = NULL;
    if (output->first)
        output->last->next = line;
    else
        output->first = line;
    output->last = line;
    output->count++;
}

static struct printed_line *take_first(struct device_output *output)
{
    struct printed_line *line = output->first;
    output->first = line->next;
    output->count--;
    return line;
}

static ssize_t take_line(void *unused, const char *text, size_t bytes)
{
    (void)unused;
    struct printed_line *line = malloc(sizeof *line + bytes);
    line->bytes = bytes;
    memcpy(line->text, text, bytes);
    append(running, line);
    return (ssize_t)bytes;
}

void device_output_begin(struct device_output *output)
{
    static FILE *devices_output;
    if (!devices_output) {
        devices_output = fopencookie(NULL, "w", (cookie_io_functions_t){.write = take_line});
        setvbuf(devices_output, NULL, _IOLBF, BUFSIZ);
    }
    running = output;
    hosts_output = stdout;
    stdout = devices_output;
}

void device_output_end(void)
{
    fflush(stdout);
    stdout = hosts_output;
}

void device_output_keep(struct device_output *output)
{
    while (output->first)
        append(&buffered, take_first(output));
    while (buffered.first && buffered.count > BUFFERED_LINES)
        free(take_first(&buffered));
}

void device_output_flush(void)
{
    while (buffered.first) {
        struct printed_line *line = take_first(&buffered);
        fwrite(line->text, 1, line->bytes, stdout);
        free(line);
    }
}
