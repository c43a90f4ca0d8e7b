// What tells one build of an executable or a library from another at the same path. The collector takes it
// from the running module, and the store from the file that it is about to read.
#pragma once

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

// Either the build ID is filled in, or for a module without one the rest. All is 0 if neither could be had.
struct module_identity {
    unsigned char build_id[32]; // padded with zeros
    uint64_t inode;
    uint64_t bytes;
    uint64_t changed_unix_ns;
};

static inline uint64_t file_changed_unix_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

static inline struct module_identity module_identity_of_build(const void *build_id, size_t bytes)
{
    struct module_identity identity = {0};
    memcpy(identity.build_id, build_id, bytes < sizeof identity.build_id ? bytes : sizeof identity.build_id);
    return identity;
}

static inline struct module_identity module_identity_of_file(const struct stat *status)
{
    return (struct module_identity){
        .inode = status->st_ino,
        .bytes = (uint64_t)status->st_size,
        .changed_unix_ns = file_changed_unix_ns(status),
    };
}
