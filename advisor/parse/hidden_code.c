#include "advisor/parse/hidden_code.h"

#include <string.h>

#include "support/path.h"

#define GIVE_FLAGS "name the build's compile_commands.json with -p, or give its -D flags after --"

static void hide(struct program *program, struct node *node, struct hidden_code code)
{
    if (node->hidden) {
        code.text = arena_format(&program->arena, "%s\n%s", node->hidden->text, code.text);
        code.why = code.is_only_on_device ? node->hidden->why : code.why;
        code.is_only_on_device &= node->hidden->is_only_on_device;
    }
    node->hidden = arena_allocate(&program->arena, 1, sizeof *node->hidden);
    *node->hidden = code;
}

static struct node *innermost_at(struct node *node, uint32_t offset)
{
    each_child (child, node) {
        if (child->start <= offset && offset < child->end && child->kind != NODE_DIRECTIVE)
            return innermost_at(child, offset);
    }
    return node;
}

// Between two statements, it becomes one of its own.
static struct node *add_directive(struct program *program, struct node *block, uint32_t offset)
{
    struct node **link = &block->first_child;
    while (*link && (*link)->end <= offset)
        link = &(*link)->next;
    if (*link && (*link)->kind == NODE_DIRECTIVE && (*link)->start == offset)
        return *link;
    struct node *directive = program_add_node(program, NODE_DIRECTIVE, block->function);
    directive->start = offset;
    directive->end = offset + 1;
    directive->parent = block;
    directive->next = *link;
    *link = directive;
    return directive;
}

// In a loop's header, it runs in every round.
static void hide_at(struct program *program, struct function *function, uint32_t offset,
                    struct hidden_code code)
{
    struct node *place = innermost_at(function->body, offset);
    if (place->kind == NODE_BLOCK && !(place->flags & NODE_IN_MACRO)) {
        hide(program, add_directive(program, place, offset), code);
        return;
    }
    place = statement_of(place) ? statement_of(place) : function->body;
    hide(program, place, code);
    if (place->kind == NODE_LOOP)
        hide(program, place->body, code);
}

static struct node *statement_after(struct node *parent, uint32_t offset)
{
    each_child (child, parent) {
        if (child->start > offset && child->kind != NODE_DIRECTIVE)
            return child;
    }
    return parent;
}

// OpenACC and OpenMP's offloading use the GPU by themselves.
static void mark_pragma(struct program *program, struct function *function, uint32_t offset, const char *text)
{
    struct node *governed = statement_after(innermost_at(function->body, offset), offset);
    if (find_word(text, "acc") || find_word(text, "target"))
        hide(program, governed,
             (struct hidden_code){"a directive offloads it", node_text(&program->arena, governed)});
    else if (find_word(text, "omp"))
        governed->flags |= NODE_IS_PARALLEL;
}

static bool is_within(const struct function *function, const struct source *source, uint32_t start,
                      uint32_t end)
{
    return source == function->source && function->body->start <= start && end <= function->body->end;
}

static void mark_directives(struct program *program, struct function *function,
                            const directive_array *directives)
{
    array_each (directive, directives) {
        if (!is_within(function, directive->source, directive->start, directive->end))
            continue;
        struct node *place = innermost_at(function->body, directive->start);
        if (matches_any(directive->name, "if* el* endif include*") && place->kind == NODE_BLOCK)
            add_directive(program, place, directive->start);
        if (same_string(directive->name, "pragma") && !directive->is_skipped)
            mark_pragma(program, function, directive->start,
                        source_slice(&program->arena, directive->source, directive->start, directive->end));
    }
}

static bool only_sets_number(const struct function *function)
{
    return function->is_initializer && function->body->first_child->flags & NODE_IS_PLAIN_NUMBER;
}

// A function that a group holds is in doubt only if the other side may define it too.
static void mark_group(struct program *program, struct function *function, const struct open_group *group)
{
    struct arena *arena = &program->arena;
    bool is_inside = is_within(function, group->source, group->start, group->end);
    bool is_around = group->source == function->source && group->start < function->body->end &&
                     function->body->start < group->end && (group->has_other_side || group->is_wrong);
    if (!is_inside && (!is_around || only_sets_number(function)))
        return;
    struct hidden_code code = {
        arena_format(arena, "%s side of the #if at %s:%u%s: " GIVE_FLAGS,
                     group->is_wrong ? "the build took another" : "the debug info does not show which",
                     path_name(group->source->path), source_line_at(group->source, group->start),
                     group->is_wrong ? "" : " was built"),
        source_slice(arena, group->source, group->start, group->end), group->is_only_on_device};
    if (is_inside)
        hide_at(program, function, group->start, code);
    else
        hide(program, function->body, code);
}

static void forget_constants(struct function *function, const struct expansion *expansion)
{
    each_node (node, function->body) {
        bool overlaps = node->end > 0 && node->start < expansion->end && node->end > expansion->start;
        bool is_macros_own = node->flags & NODE_IN_MACRO && !(node->flags & NODE_IS_MACRO) &&
                             statement_of(node) && statement_of(node)->flags & NODE_IS_MACRO;
        if (overlaps && !is_macros_own)
            node->flags &= ~(unsigned)NODE_IS_CONSTANT;
    }
}

static void mark_expansion(struct program *program, struct function *function,
                           const struct expansion *expansion, enum macro_doubt doubt,
                           const struct recording *recording)
{
    const struct source *source = function->source;
    forget_constants(function, expansion);
    if (doubt == MACRO_MAY_HAVE_OTHER_VALUE)
        return;
    bool left_no_code =
        source->recorded_file != 0 && recording->files.items[source->recorded_file].flags & FILE_HAS_LINES &&
        !recording_has_code(recording, source->recorded_file, source_line_at(source, expansion->start),
                            source_line_at(source, expansion->end - 1));
    hide_at(program, function, expansion->start,
            (struct hidden_code){arena_format(&program->arena,
                                              "the build may define `%s` in another way: " GIVE_FLAGS,
                                              expansion->name),
                                 source_slice(&program->arena, source, expansion->start, expansion->end),
                                 doubt == MACRO_MAY_NOT_BE_EMPTY && left_no_code});
}

// Within a macro, the whole invocation has to stand for that part.
static void mark_unshown_inits(struct program *program, struct function *function)
{
    each_node (node, function->body) {
        if (node->variant != VARIANT_LACKS_INIT)
            continue;
        struct node *place = statement_of(node) ? statement_of(node) : function->body;
        const struct node *shown = node->first_child;
        bool has_own_text =
            place == node && !(node->flags & NODE_IN_MACRO) && shown && shown->start > node->start;
        hide(program, place,
             (struct hidden_code){arena_format(&program->arena, "the code at %s cannot be followed",
                                               node_place(&program->arena, place)),
                                  source_slice(&program->arena, function->source, place->start,
                                               has_own_text ? shown->start : place->end)});
    }
}

void hidden_code_mark(struct program *program, struct function *function,
                      const struct conditionals *conditionals, const expansion_array *expansions,
                      const struct recording *recording)
{
    mark_directives(program, function, &conditionals->directives);
    mark_unshown_inits(program, function);
    array_each (group, &conditionals->groups)
        mark_group(program, function, group);
    array_each (expansion, expansions) {
        if (!is_within(function, expansion->source, expansion->start, expansion->end))
            continue;
        enum macro_doubt doubt = map_get(&conditionals->macro_doubts, hash_string(expansion->name));
        if (doubt != MACRO_IS_SURE)
            mark_expansion(program, function, expansion, doubt, recording);
        if (same_string(expansion->name, "_Pragma"))
            mark_pragma(program, function, expansion->start,
                        source_slice(&program->arena, expansion->source, expansion->start, expansion->end));
    }
}

static struct text *text_for(struct macro_texts *macros, uint64_t key)
{
    if (map_get(&macros->numbers, key) == 0) {
        array_push(&macros->texts, (struct text){0});
        map_put(&macros->numbers, key, (uint32_t)macros->texts.count);
    }
    return &macros->texts.items[map_get(&macros->numbers, key) - 1];
}

// A type or a template is not to be taken for a macro of its name.
static uint64_t key_of_definition(uint64_t word_key)
{
    return hash_pair(word_key, 1);
}

// It goes by the first word of its name, so a destructor joins its class, and all operators are one.
void macro_texts_add_definition(struct macro_texts *macros, const struct expansion *definition)
{
    uint64_t place =
        hash_pair(hash_pair((uintptr_t)definition->source, definition->start), hash_string(definition->name));
    if (!definition->source || definition->end <= definition->start ||
        definition->end > definition->source->contents.count || map_get(&macros->numbers, place))
        return;
    map_put(&macros->numbers, place, 1);
    struct arena scratch = {0};
    const char *name = definition->name + strcspn(definition->name, WORD_CHARACTERS);
    uint64_t key = hash_string(arena_substring(&scratch, name, strspn(name, WORD_CHARACTERS)));
    text_format(text_for(macros, key_of_definition(key)), "%s ",
                source_slice(&scratch, definition->source, definition->start, definition->end));
    arena_free(&scratch);
}

void macro_texts_add(struct macro_texts *macros, const directive_array *directives)
{
    array_each (directive, directives) {
        if (!same_string(directive->name, "define") || directive->words.count == 0)
            continue;
        uint64_t key = hash_string(directive->words.items[0]);
        uint64_t place = hash_pair((uintptr_t)directive->source, directive->start);
        if (map_get(&macros->numbers, place))
            continue;
        map_put(&macros->numbers, place, 1);
        array_each (word, &directive->words)
            text_format(text_for(macros, key), "%s ", *word);
    }
}

void macro_texts_free(struct macro_texts *macros)
{
    array_each (text, &macros->texts)
        text_free(text);
    array_free(&macros->texts);
    map_free(&macros->numbers);
}

static void add_words(struct arena *arena, const char *text, const struct macro_texts *macros,
                      struct map *words)
{
    for (text += strcspn(text, WORD_CHARACTERS); *text; text += strcspn(text, WORD_CHARACTERS)) {
        size_t length = strspn(text, WORD_CHARACTERS);
        uint64_t key = hash_string(arena_substring(arena, text, length));
        text += length;
        if (map_get(words, key))
            continue;
        map_put(words, key, 1);
        const uint32_t numbers[] = {map_get(&macros->numbers, key),
                                    map_get(&macros->numbers, key_of_definition(key))};
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            if (numbers[i] != 0)
                add_words(arena, text_string(&macros->texts.items[numbers[i] - 1]), macros, words);
        }
    }
}

static void resolve_names(struct program *program, struct node *node, const struct macro_texts *macros)
{
    struct arena scratch = {0};
    struct map words = {0};
    struct hidden_code *code = node->hidden;
    const struct function *function = node->function;
    add_words(&scratch, code->text, macros, &words);
    if (!code->is_only_on_device)
        add_words(&scratch, "operator", macros, &words); // those are called without being named
    code->may_print = map_get(&words, hash_string("printf")) || map_get(&words, hash_string("assert"));
    array_each (entry, &program->symbols) {
        struct symbol *symbol = *entry;
        bool is_in_scope =
            symbol->owner ? symbol->owner == function || symbol->is_captured : !symbol->is_field;
        if (is_in_scope && (symbol == function->this_pointer || map_get(&words, hash_string(symbol->name))))
            array_push(&code->variables, symbol);
    }
    array_each (other, &program->functions) {
        if (*other != function && (*other)->body && !(*other)->is_initializer &&
            map_get(&words, hash_string((*other)->name)))
            array_push(&code->functions, *other);
    }
    map_free(&words);
    arena_free(&scratch);
}

void hidden_code_resolve(struct program *program, const struct macro_texts *macros)
{
    array_each (entry, &program->functions) {
        struct function *function = *entry;
        if (function->body && !function_is_readable(function))
            hide(program, function->body,
                 (struct hidden_code){
                     arena_format(&program->arena, "`%s` could not be read (%s)", function->name,
                                  function->parse_error ? function->parse_error : function->source->problem),
                     node_text(&program->arena, function->body)});
    }
    array_each (node, &program->nodes) {
        if ((*node)->hidden)
            resolve_names(program, *node, macros);
    }
}
