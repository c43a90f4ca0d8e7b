// flow_facts [--plant=FAULT] [--flows] (RECORDING.db | SOURCE…) [-- FLAG…]: prints what the prover knows of a
// program, a fact a line, with tabs between the words. oracle.py compares that with what the compiler made.
//
//     function F PATH FIRST LAST NAME   a function with a text, and its lines
//     error F MESSAGE                   it did not parse
//     live F                            something may run it
//     entry F                           code out of sight may run it
//     calls F G                         directly, or through code that the compiler writes
//     library F NAME                    it calls a function whose body is not the user's
//     unknown F WHY                     it has code out of sight, which reaches only what has escaped
//     hidden F WHY                      it has code that may do anything
//     flows F G                         G may read what F wrote, callees aside; only with --flows
#include <stdio.h>
#include <string.h>

#include "advisor/flow/effects.h"
#include "advisor/parse/parser.h"
#include "store/database.h"
#include "trace.h"

struct facts {
    const struct function *function;
    struct map printed;
    id_set reads;
    id_set writes;
};

static struct arena arena;
static const char *planted = "";
static bool wants_flows;

static bool has_own_text(const struct function *function)
{
    return function->body && (function->result || function->owner);
}

static void print_once(struct facts *facts, const char *kind, const char *text)
{
    uint64_t key = hash_pair(hash_string(kind), hash_string(text));
    if (!map_get(&facts->printed, key))
        printf("%s\t%u\t%s\n", kind, facts->function->number, text);
    map_put(&facts->printed, key, 1);
}

static void read_unknown(struct facts *facts, struct step step)
{
    bool is_hidden = instruction_at(step)->effects & EFFECT_HIDDEN;
    print_once(facts, is_hidden ? "hidden" : "unknown", explain_unknown(&arena, step));
    id_set_add(&facts->reads, is_hidden ? CELL_ANY : CELL_UNKNOWN);
    id_set_add(&facts->writes, is_hidden ? CELL_ANY : CELL_UNKNOWN);
}

// The prover takes a pointer without any target for one to anywhere. That would hide a target that it lost.
static void read_access(const struct flow *flow, struct step step, id_set *cells)
{
    points_to_memory(&flow->points_to, step.instance->first_slot + instruction_at(step)->address, cells);
}

static void read_instance(const struct flow *flow, struct facts *facts, const struct instance *instance)
{
    if (map_get(&facts->printed, hash_pair(instance->number, 0)))
        return;
    map_put(&facts->printed, hash_pair(instance->number, 0), 1);
    for (struct step step = {instance}; step.index < instance->graph->instructions.count; step.index++) {
        const struct instruction *instruction = instruction_at(step);
        enum instruction_kind kind = instruction->kind;
        if (instruction->flags & (instance->is_on_device ? IS_ONLY_ON_HOST : IS_ONLY_ON_DEVICE))
            continue;
        if (kind == DO_READ || kind == DO_WRITE || kind == DO_END || kind == DO_FREE)
            read_access(flow, step, kind == DO_READ ? &facts->reads : &facts->writes);
        if (kind == DO_UNKNOWN)
            read_unknown(facts, step);
        else if (instruction->node && instruction->node->library)
            print_once(facts, "library", instruction->node->name);
        if (kind == DO_EFFECT && instruction->effects & EFFECT_WAIT)
            print_once(facts, "library", "thrust");
        array_each (target, step_targets(step)) {
            const struct function *callee = (*target)->graph->function;
            if (has_own_text(callee)) {
                print_once(facts, "calls", arena_format(&arena, "%u", callee->number));
                continue;
            }
            print_once(facts, "library", callee->name);
            read_instance(flow, facts, *target);
        }
    }
}

static struct facts read_function(const struct flow *flow, const struct function *function)
{
    struct facts facts = {function};
    printf("function\t%u\t%s\t%u\t%u\t%s\n", function->number, function->source->path,
           node_first_line(function->body), node_last_line(function->body), function->name);
    if (function->parse_error)
        print_once(&facts, "error", function->parse_error);
    array_each (instance, flow_instances(flow, function)) {
        print_once(&facts, "live", "");
        if ((*instance)->own_entries)
            print_once(&facts, "entry", "");
        read_instance(flow, &facts, *instance);
    }
    map_free(&facts.printed);
    return facts;
}

static void print_flows(const struct flow *flow, const struct facts *writer, const struct facts *all,
                        size_t count)
{
    for (const struct facts *reader = all; wants_flows && reader < all + count; reader++) {
        const char *name;
        if (cells_overlap(flow->cells, &writer->writes, &reader->reads, &name))
            printf("flows\t%u\t%u\n", writer->function->number, reader->function->number);
    }
}

static void print_facts(const struct flow *flow)
{
    ARRAY(struct facts) all = {0};
    array_each (function, &flow->program->functions) {
        if (has_own_text(*function))
            array_push(&all, read_function(flow, *function));
    }
    array_each (facts, &all)
        print_flows(flow, facts, all.items, all.count);
    array_each (facts, &all) {
        array_free(&facts->reads);
        array_free(&facts->writes);
    }
    array_free(&all);
}

// Makes the tree as it would be if the parser overlooked something.
static void plant_fault(const struct program *program)
{
    array_each (type, &program->types)
        (*type)->declared[SPECIAL_DESTROY] *= !same_string(planted, "destructors");
    array_each (entry, &program->nodes) {
        struct node *node = *entry;
        node->hooks.count *= !same_string(planted, "hooks");
        if (same_string(planted, "pointers") && node->kind == NODE_CALL && node->flags & NODE_IS_POINTER)
            node->flags |= NODE_IS_PLAIN_NUMBER;
    }
}

static bool study(const struct recording *recording, const char *path, const struct parse_settings *settings,
                  struct error *error)
{
    struct sources sources;
    struct program program;
    unit_array units = {0};
    sources_locate(&sources, recording, path);
    bool is_parsed = parse_program(&program, &units, &sources, recording, settings, error);
    if (is_parsed) {
        struct flow flow;
        plant_fault(&program);
        flow_build(&flow, &program, recording);
        is_parsed = !flow.problem || fail(error, "%s", flow.problem);
        if (is_parsed)
            print_facts(&flow);
        flow_free(&flow);
    }
    array_each (unit, &units)
        unit_free(unit);
    array_free(&units);
    program_free(&program);
    sources_free(&sources);
    return is_parsed;
}

int main(int count, char **arguments)
{
    struct parse_settings settings = {OWN_HEADERS, find_toolkit(&arena)};
    struct recording loaded = {0};
    struct error error;
    string_array flags = {0};
    if (count > 1 && starts_with(arguments[1], "--plant=")) {
        planted = *++arguments + strlen("--plant=");
        count--;
    }
    wants_flows = count > 1 && same_string(arguments[1], "--flows");
    arguments += wants_flows;
    count -= wants_flows;
    bool is_recording = count > 1 && ends_with(arguments[1], ".db");
    int next = 1 + is_recording;
    trace_begin(NULL);
    for (; next < count && !same_string(arguments[next], "--"); next++)
        at_lines(arguments[next], (const uint32_t[]){0});
    for (next++; next < count; next++)
        array_push(&flags, arguments[next]);
    build_flags_read(&arena, &settings.given, &flags, true, &(struct build_place){"."});
    bool is_done = is_recording ? recording_load(&loaded, arguments[1], &error) &&
                                      study(&loaded, arguments[1], &settings, &error)
                                : study(&trace.recording, ".", &settings, &error);
    if (!is_done)
        fprintf(stderr, "%s\n", error.message);
    build_flags_free(&settings.given);
    array_free(&flags);
    recording_free(&loaded);
    trace_end(NULL);
    arena_free(&arena);
    return !is_done;
}
