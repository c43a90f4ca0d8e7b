// An input chooses some events of a real recording, and then lists edits. Those to rows are saved with the
// right checksum, and so reach the analyzer. Those to the file's bytes must be refused, or else change
// nothing.
#include <unistd.h>

#include "exercise.h"
#include "fuzzing.h"
#include "store/database.h"
#include "store/line_runs.h"
#include "store/tables.h"
#include "support/map.h"
#include "support/path.h"

enum {
    MOST_EVENTS = 255,
    EDIT_BYTES = 14,
    EDITS_IN_A_SEED = 4,
};

enum edit_kind {
    SET_VALUE,
    SET_ALLOWED_VALUE,
    ADD_TO_VALUE,
    FLIP_BIT,
    COPY_VALUE,
    SPREAD_VALUE, // to the next few rows
    SPREAD_HIGHEST_VALUE,
    CUT_TABLE,
    DAMAGE_FILE,
    EDIT_KIND_COUNT
};

struct edit {
    enum edit_kind kind;
    const struct table *table;
    const struct column *column;
    uint32_t row;
    uint64_t value;
};

static const char *const bases[] = {"contexts",     "copies",    "managed_variables",
                                    "needed_waits", "resources", "wasteful_waits"};

// The long tables are chosen more often.
static struct edit take_edit(struct input *input)
{
    static const char *const favourites[] = {"event", "event", "event",  "touch",
                                             "touch", "work",  "stream", "allocation"};
    struct edit edit = {input_take(input, 1) % EDIT_KIND_COUNT};
    size_t choice = input_take(input, 1);
    edit.table = &tables[choice / 2 % table_count];
    for (size_t i = 0; choice % 2 == 1 && i < table_count; i++) {
        if (same_string(tables[i].name, favourites[choice / 2 % COUNT_OF(favourites)]))
            edit.table = &tables[i];
    }
    edit.column = &edit.table->columns[input_take(input, 1) % edit.table->column_count];
    edit.row = (uint32_t)input_take(input, 3);
    edit.value = input_take(input, 8);
    return edit;
}

static void keep_events(struct recording *recording, uint32_t first, uint32_t count)
{
    size_t touch_count = 0;
    size_t work_count = 0;
    array_each (touch, &recording->touches) {
        touch->event -= first;
        if (touch->event < count)
            recording->touches.items[touch_count++] = *touch;
    }
    array_each (work, &recording->works) {
        work->event -= first;
        if (work->event < count)
            recording->works.items[work_count++] = *work;
    }
    memmove(recording->events.items, recording->events.items + first, count * sizeof(struct event));
    recording->events.count = count;
    recording->touches.count = touch_count;
    recording->works.count = work_count;
}

// The real recordings have one process, few threads and no span.
static void add_rows_to_edit(struct recording *recording)
{
    struct process process = recording->processes.items[0];
    array_push(&recording->processes, process);
    array_push(&recording->threads, (struct thread){0, 1});
    array_push(&recording->threads, (struct thread){1, 2});
    for (size_t i = 0; i < recording->events.count; i += MOST_EVENTS / SPAN_KIND_COUNT + 1) {
        const struct event *event = &recording->events.items[i];
        uint32_t kind = (uint32_t)(recording->spans.count % SPAN_KIND_COUNT);
        struct span span = {event->start_ns, event->duration_ns, kind,
                            event->thread,   event->name,        event->stack};
        array_push(&recording->spans, span);
    }
}

// A recording of format 1 has no lines.
static void add_lines_to_edit(struct recording *recording)
{
    array_each (frame, &recording->frames) {
        recording->files.items[frame->file].flags |= frame->file != 0 ? FILE_HAS_LINES : 0;
        array_push(&recording->line_runs, (struct line_run){frame->file, frame->line, frame->line});
    }
    line_runs_tidy(recording);
}

// Each is loaded once, and lives as long as the program.
static const struct recording *base_at(size_t index)
{
    static struct recording loaded[COUNT_OF(bases)];
    struct error error;
    if (loaded[index].events.count == 0) {
        struct text path = {0};
        text_format(&path, CHECKOUT "/tests/recordings/%s.db", bases[index]);
        bool is_loaded = recording_load(&loaded[index], path.items, &error);
        fuzz_require(is_loaded, "%s", error.message);
        add_lines_to_edit(&loaded[index]);
        text_free(&path);
    }
    return &loaded[index];
}

static void copy_tables(struct recording *copy, const struct recording *original)
{
    *copy = (struct recording){0};
    for (const struct table *table = tables; table < tables + table_count; table++) {
        struct rows rows = rows_at(original, table->array_offset);
        char *items = allocate(rows.count, table->row_bytes);
        if (rows.count > 0)
            memcpy(items, rows.items, rows.count * table->row_bytes);
        rows_set(copy, table->array_offset, (struct rows){items, rows.count, rows.count});
    }
}

static void load_base(struct recording *recording, struct input *input)
{
    copy_tables(recording, base_at(input_take(input, 1) % COUNT_OF(bases)));
    if (recording->events.count == 0)
        abort();
    size_t first = input_take(input, 2) % recording->events.count;
    size_t count = MOST_EVENTS - input_take(input, 1);
    recording->spans.count = 0;
    keep_events(recording, (uint32_t)first, (uint32_t)LESSER(count, recording->events.count - first));
    add_rows_to_edit(recording);
}

static uint64_t edited_number(const struct recording *recording, const struct edit *edit, struct rows rows,
                              uint64_t old)
{
    const struct column *column = edit->column;
    uint64_t limit = column->rows_of ? rows_at(recording, column->rows_of).count : column->limit;
    switch (edit->kind) {
    case SET_VALUE:
        return edit->value;
    case SPREAD_HIGHEST_VALUE:
        return limit - 1;
    case ADD_TO_VALUE:
        return old + (uint64_t)(int16_t)edit->value;
    case FLIP_BIT:
        return old ^ 1ULL << edit->value % (8 * column->bytes);
    case COPY_VALUE:
        return column_get(column, rows.items + edit->value % rows.count * edit->table->row_bytes);
    default:
        return limit > 0 ? edit->value % limit : edit->value;
    }
}

// The value's bytes go into the text, or take its place.
static const char *edited_text(struct arena *arena, const struct edit *edit, const char *old)
{
    int kept = edit->kind == SET_VALUE ? 0 : (int)(edit->row / 256 % (strlen(old) + 1));
    const char *rest = edit->kind == SET_VALUE || edit->kind == COPY_VALUE ? "" : old + kept;
    return arena_format(arena, "%.*s%s%s", kept, old,
                        arena_substring(arena, (const char *)&edit->value, sizeof edit->value), rest);
}

static void edit_rows(struct recording *recording, const struct edit *edit)
{
    size_t count =
        edit->kind == SPREAD_VALUE || edit->kind == SPREAD_HIGHEST_VALUE ? 1 + edit->row / 65536 : 1;
    struct rows rows = rows_at(recording, edit->table->array_offset);
    if (rows.count == 0 || edit->kind == DAMAGE_FILE)
        return;
    size_t first = edit->row % rows.count;
    if (edit->kind == CUT_TABLE) {
        rows_set(recording, edit->table->array_offset, (struct rows){rows.items, first, rows.capacity});
        return;
    }
    for (size_t i = first; i < LESSER(first + count, rows.count); i++) {
        char *row = rows.items + i * edit->table->row_bytes;
        if (edit->column->bytes == 0)
            *(const char **)(row + edit->column->offset) =
                edited_text(&recording->arena, edit, column_text(edit->column, row));
        else
            column_set(edit->column, row,
                       edited_number(recording, edit, rows, column_get(edit->column, row)));
    }
}

static void damage_file(const char *path, struct input edits)
{
    struct text file = {0};
    fuzz_require(file_read(path, &file), "cannot read %s", path);
    while (edits.left > 0) {
        struct edit edit = take_edit(&edits);
        if (edit.kind == DAMAGE_FILE)
            file.items[edit.row % file.count] = (char)edit.value;
    }
    fuzz_write(path, file.items, file.count);
    text_free(&file);
}

static void require_same_rows(const struct recording *saved, const struct recording *loaded)
{
    for (const struct table *table = tables; table < tables + table_count; table++)
        fuzz_require(table_checksum(table, rows_at(saved, table->array_offset)) ==
                         table_checksum(table, rows_at(loaded, table->array_offset)),
                     "table %s was loaded with other values than it was saved with", table->name);
}

// Beside random edits, each recording comes with none.
void fuzz_add_seeds(input_list *seeds)
{
    for (uint64_t number = 0; number < 4 * COUNT_OF(bases); number++) {
        struct text seed = {0};
        const char choice[] = {(char)(number % COUNT_OF(bases)), 0, (char)(number / COUNT_OF(bases)), 0};
        text_append_bytes(&seed, choice, sizeof choice);
        for (uint64_t i = 0; number >= COUNT_OF(bases) && i < EDITS_IN_A_SEED; i++) {
            const uint64_t edit[] = {(hash_pair(number, i) << 8) | SET_ALLOWED_VALUE,
                                     hash_pair(i, number) % 4};
            text_append_bytes(&seed, (const char *)edit, EDIT_BYTES);
        }
        array_push(seeds, seed);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    struct recording edited;
    struct recording loaded;
    struct error error;
    const char *path = fuzz_path("cuadvise.db");
    load_base(&edited, &input);
    for (struct input edits = input; edits.left > 0;) {
        struct edit edit = take_edit(&edits);
        edit_rows(&edited, &edit);
    }
    unlink(path); // the last input may have left no recording there
    bool is_saved = recording_save(&edited, path, &error);
    fuzz_require(is_saved, "%s", error.message);
    damage_file(path, input);
    if (recording_load(&loaded, path, &error)) {
        require_same_rows(&edited, &loaded);
        exercise_recording(&loaded);
    } else {
        fuzz_require(starts_with(error.message, path), "the refusal does not name the file: %s",
                     error.message);
    }
    recording_free(&edited);
    recording_free(&loaded);
    return 0;
}
