// libclang 14 or later, loaded at run time: the one that came with cuadvise, else the system's newest, else
// that of the active Python or conda environment.
#pragma once

#include <clang-c/Index.h>

#include "support/arena.h"
#include "support/array.h"
#include "support/error.h"

#define LIBCLANG_PATH_VARIABLE "CUADVISE_LIBCLANG"

// clang-format off
#define CLANG_FUNCTIONS(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit) X(disposeTranslationUnit) X(getTranslationUnitCursor) \
    X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) X(getDiagnosticSeverity) X(getDiagnosticLocation) \
    X(getDiagnosticSpelling) X(getCString) X(disposeString) X(visitChildren) X(getCursorSpelling) X(getCursorUSR) \
    X(getCursorExtent) X(getCursorLocation) X(getRangeStart) X(getRangeEnd) X(getFileLocation) X(getFileName) \
    X(Location_isInSystemHeader) X(getCursorReferenced) X(getCursorDefinition) X(isCursorDefinition) \
    X(Cursor_isNull) X(getCursorSemanticParent) X(getCursorLinkage) X(Cursor_hasVarDeclGlobalStorage) \
    X(Cursor_getVarDeclInitializer) X(Cursor_getNumArguments) X(Cursor_getArgument) X(Cursor_isDynamicCall) \
    X(CXXMethod_isVirtual) X(CXXMethod_isConst) X(CXXMethod_isStatic) X(CXXMethod_isDefaulted) X(isExpression) \
    X(isStatement) X(getCursorType) X(getCursorResultType) X(getCanonicalType) X(getPointeeType) \
    X(getArrayElementType) X(getTypeSpelling) X(getTypeDeclaration) X(getArgType) X(getNumArgTypes) X(equalTypes) \
    X(isConstQualifiedType) X(Type_getNumTemplateArguments) X(Type_getTemplateArgumentAsType) X(Type_visitFields) \
    X(getSpecializedCursorTemplate) X(Cursor_Evaluate) X(EvalResult_getKind) X(EvalResult_getAsLongLong) \
    X(EvalResult_dispose) X(getNullCursor) X(Type_getSizeOf) X(isPODType) X(isTranslationUnit) X(isDeclaration) \
    X(getClangVersion) X(tokenize) X(disposeTokens) X(getTokenExtent) X(getTokenKind) X(getRange) \
    X(getLocationForOffset) X(getFileContents) X(getInclusions) X(getSkippedRanges) X(disposeSourceRangeList) \
    X(getCursorAvailability) X(CXXConstructor_isDefaultConstructor) X(CXXConstructor_isCopyConstructor) \
    X(CXXConstructor_isMoveConstructor) X(CXXMethod_isPureVirtual) X(Cursor_isAnonymousRecordDecl) \
    X(Cursor_isBitField) X(isVolatileQualifiedType) X(Cursor_getStorageClass) X(Cursor_isFunctionInlined) \
    X(getOverriddenCursors) X(disposeOverriddenCursors) X(getResultType) X(getCursorTLSKind) X(isVirtualBase) \
    X(IndexAction_create) X(IndexAction_dispose) X(indexTranslationUnit) X(equalLocations) \
    X(Cursor_getNumTemplateArguments) X(Cursor_getTemplateArgumentType) X(hashCursor) X(getCanonicalCursor) \
    X(getCXXAccessSpecifier) X(getTemplateCursorKind)
// clang-format on

#define DECLARE_CLANG_POINTER(name) __typeof__(clang_##name) *name;

extern struct clang_functions {
    CLANG_FUNCTIONS(DECLARE_CLANG_POINTER)
    int version; // the major one
    char path[4096];
    char resource_folder[4096]; // holds clang's own headers, without which almost every call is lost
} clang;

// Loads it once for the process. The error names the package to install.
bool clang_library_load(struct error *error);

// Copies a string into the arena, and disposes of it.
const char *clang_take_string(struct arena *arena, CXString string);

typedef ARRAY(CXCursor) cursor_array;

// The caller frees the array.
cursor_array cursor_children(CXCursor parent);

// Null if there is none.
CXCursor cursor_child_of_kind(CXCursor parent, enum CXCursorKind kind);
CXCursor cursor_last_expression(CXCursor parent);

// What stands in front of a member's dot or arrow. A template's arguments are children too.
CXCursor cursor_object_of_member(CXCursor member);

// An instance of a template that was declared before it was defined stands where that declaration does.
CXCursor cursor_as_written(CXCursor definition);

// libclang takes __builtin_bit_cast for a statement.
bool cursor_is_expression(CXCursor cursor);
bool cursor_is_users(CXCursor cursor);
bool cursor_is_function(CXCursor cursor);
bool cursor_is_in_template(CXCursor cursor);

// Whether an error can have cost the user's code a statement.
bool clang_is_harmful(CXDiagnostic diagnostic);
