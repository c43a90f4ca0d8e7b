#include "advisor/tree/skipped_code.h"

static bool has_code_on_line(const struct function *function, uint32_t line)
{
    each_node (node, function->body) {
        bool is_small = node->kind == NODE_CALL || node->kind == NODE_NAME || node->kind == NODE_DECLARE;
        if (is_small && node->end > 0 && node_first_line(node) <= line && line <= node_last_line(node))
            return true;
    }
    return false;
}

static const char *find_in_function(struct arena *arena, const struct function *function, const char *name,
                                    const char *patterns)
{
    uint32_t first = 0;
    uint32_t last = 0;
    each_node (node, function->body) {
        if (node->kind != NODE_DIRECTIVE)
            continue;
        last = node_first_line(node);
        first = first == 0 ? last : first;
    }
    bool is_commented_out = false;
    for (uint32_t line = first; first > 0 && line < last; line++) {
        const char *text = source_line_content(arena, function->source, line);
        if (matches_any(text, "#if* #el* #endif*"))
            is_commented_out = matches_any(text, "#if?0 #if?0[[:space:]]/*");
        else if (!is_commented_out && !starts_with(text, "//") && find_word(text, name) &&
                 matches_any(text, patterns) && !has_code_on_line(function, line))
            return arena_format(arena, "a directive hides a use of `%s` on line %u of `%s`", name, line,
                                function->name);
    }
    return NULL;
}

const char *find_skipped_use(struct arena *arena, const struct program *program, const char *name,
                             const char *patterns)
{
    const char *use = NULL;
    array_each (function, &program->functions) {
        if (!use && (*function)->is_live)
            use = find_in_function(arena, *function, name, patterns);
    }
    return use;
}
