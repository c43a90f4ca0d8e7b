// Questions about libclang's cursors and types that the parser asks.
#pragma once

#include "advisor/parse/clang_library.h"
#include "support/array.h"

typedef ARRAY(CXCursor) cursor_array;

// The caller frees the array.
cursor_array cursor_children(CXCursor parent);

bool cursor_is_users(CXCursor cursor);

// The node flags that follow from an expression's type.
unsigned type_flags(struct arena *arena, CXType type);

// The size of what a pointer points to, or of an array's items. 0 if that is not known.
int64_t type_item_bytes(CXType type);

const char *type_name(struct arena *arena, CXType type);
bool type_is_reference(CXType type);
bool type_is_pointer_to(CXType pointer, CXType pointee);

// For a parameter: whether what it points or refers to cannot be changed through it.
bool type_protects_target(CXType type);

// Whether the end of such an object runs code that the tree does not show: a destructor of the user's, or one
// that may call CUDA or release a lock.
bool type_hides_destructor(struct arena *arena, CXType type);

// Whether library code that is given such a value could call the user's: through a constructor, an operator,
// a lambda or a pointer to a function.
bool type_hides_calls(struct arena *arena, CXType type);
