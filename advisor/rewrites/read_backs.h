// A read-back can be a graph's last node, which writes to pinned memory that the host watches. When the bytes
// are there, all earlier work is done, but the driver does not know that yet.
#pragma once

#include "advisor/rewrites/rewrites.h"

// False if the program could tell that from a wait.
bool program_can_watch_for_bytes(const struct rewrite_context *context);

// A copy, or a routine that gives a number, which made downloads in the recording.
bool is_read_back(const struct rewrite_context *context, const struct node *call);

// With a wait, and mostly from addresses that it has read before.
bool path_downloads_few_bytes(const struct analysis *analysis, const struct call_path *path);

// Whether a kernel can be launched in its place.
bool download_can_be_watched(const struct rewrite_context *context, const struct node *copy);
