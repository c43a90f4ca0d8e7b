#include "advisor/tree/library_calls.h"

#include "advisor/tree/library_rows.h"
#include "support/path.h"

static const struct library_call unknown = {"", CALL_UNKNOWN};
static const struct library_call plain = {"", CALL_PLAIN};

static const struct library_call *find_row(const struct library_call *rows, const char *name)
{
    for (; rows && rows->names; rows++) {
        if (matches_any(name, rows->names))
            return rows;
    }
    return NULL;
}

const struct library_call *library_call_named(const char *name)
{
    const struct library_call *row = find_row(mpi_rows, name);
    row = row ? row : find_row(cuda_rows, name);
    row = row ? row : find_row(c_rows, name);
    return row ? row : &unknown;
}

// A map's operator[] makes an item, and its `at` compares keys.
static const struct library_call *find_method(const struct type *owner, const char *name)
{
    bool inserts =
        matches_any(name, "operator[[]] at") && matches_any(owner->name, "std::map<* std::*_map<*");
    if (same_string(name, "operator()") && starts_with(owner->name, "std::default_delete<"))
        return NULL;
    return find_row(method_rows(owner->model), inserts ? "insert" : name);
}

static const struct library_call *find_in_namespace(const struct library_function *function)
{
    const struct type *first = function->first;
    bool takes_object = matches_any(function->name, "operator* getline endl flush");
    if (takes_object && first && first->kind == TYPE_RECORD && first->model != CLASS_PLAIN)
        return find_method(first, function->name);
    if (takes_object)
        return find_method(&(struct type){.name = "", .model = CLASS_INLINE}, function->name);
    if (same_string(path_name(function->header), "fs_ops.h"))
        return &file_system_row;
    if (matches_any(function->scope, "thrust cuda"))
        return find_row(thrust_function_rows, function->name);
    return find_row(standard_function_rows, function->name);
}

static const struct library_call *find_function(const struct library_function *function)
{
    const struct library_call *row = NULL;
    if (matches_any(function->scope, "std __gnu_cxx thrust cuda"))
        row = find_in_namespace(function);
    bool is_arithmetic = matches_any(path_name(function->header), arithmetic_headers) ||
                         matches_any(function->scope, "cooperative_groups nvcuda");
    bool only_shares_name = function->is_overload_for_class && !is_arithmetic &&
                            !matches_any(function->name, "cu* __* atomic[A-Z]* MPI_*");
    if (!row && !only_shares_name && (function->scope[0] == '\0' || same_string(function->scope, "std")))
        row = library_call_named(function->name);
    bool moves_vector = matches_any(
        function->name, "_m*load* _m*lddqu* _m*stor* _m*stream* _m*gather* _m*scatter* _m*maskmov*");
    return (!row || row == &unknown) && is_arithmetic && !moves_vector ? &plain : row;
}

const struct library_call *library_call_find(const struct library_function *function)
{
    bool constructs = function->is_constructor && function->owner->model != CLASS_VALUE;
    const char *name = constructs ? CONSTRUCTOR_NAME : function->name;
    const struct library_call *row =
        function->owner ? find_method(function->owner, name) : find_function(function);
    return row ? row : &unknown;
}
