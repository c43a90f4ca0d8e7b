#include "collector/mpi/mpi_library.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/mpi/keyed_items.h"
#include "inject/mpi_form.h"

enum {
    LONGEST_VERSION_BYTES = 8192,
    MOST_COMMUNICATORS = 1 << 16,
    LARGEST_STATUS_WORDS = 4,
    MPICH_WORLD = 0x44000000,
};

// What differs between the two binary interfaces.
struct interface {
    size_t handle_bytes;
    size_t status_bytes;
    size_t sender_offset; // in a status. The tag follows
    uintptr_t ignored_status;
    int any_source;
};

static const struct interface open_mpi = {sizeof(void *), 24, 0, 0, -1};
static const struct interface mpich = {sizeof(int), 20, 8, 1, -2};

static struct {
    const struct interface *interface;
    uintptr_t world;
    int (*rank)(uintptr_t, int *);
    int (*size)(uintptr_t, int *);
    int (*is_inter)(uintptr_t, int *);
    int (*group)(uintptr_t, uintptr_t *);
    int (*free_group)(uintptr_t *);
    int (*translate)(uintptr_t, int, const int *, uintptr_t, int *);
    int (*extent)(uintptr_t, intptr_t *, intptr_t *);
    int (*true_extent)(uintptr_t, intptr_t *, intptr_t *);
    int (*request_status)(uintptr_t, int *, void *);
    int (*is_cancelled)(const void *, int *);
} mpi;

static struct keyed_items groups = KEYED_ITEMS(struct mpi_group, MOST_COMMUNICATORS);
static struct keyed_items origins = KEYED_ITEMS(uint64_t, MOST_COMMUNICATORS);

// Intel MPI, MVAPICH and Cray's share MPICH's binary interface.
static const struct interface *find_interface(void)
{
    static char version[LONGEST_VERSION_BYTES + 1];
    int length;
    int (*get_version)(char *, int *) = mpi_function("PMPI_Get_library_version");
    if (!get_version || get_version(version, &length) != 0 || mpi_function("PMPI_Abi_get_version"))
        return NULL;
    if (strstr(version, "Open MPI"))
        return &open_mpi;
    bool is_mpich = strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI");
    return is_mpich ? &mpich : NULL;
}

// Open MPI's is the address of a variable, of which the program may have a copy. In Fortran it is 0.
static uintptr_t find_world(void)
{
    uintptr_t (*from_fortran)(int) = mpi_function("PMPI_Comm_f2c");
    if (mpi.interface == &mpich)
        return MPICH_WORLD;
    return from_fortran ? from_fortran(0) : 0;
}

bool mpi_library_attach(void)
{
    mpi.interface = find_interface();
    mpi.world = mpi.interface ? find_world() : 0;
    mpi.rank = mpi_function("PMPI_Comm_rank");
    mpi.size = mpi_function("PMPI_Comm_size");
    mpi.is_inter = mpi_function("PMPI_Comm_test_inter");
    mpi.group = mpi_function("PMPI_Comm_group");
    mpi.free_group = mpi_function("PMPI_Group_free");
    mpi.translate = mpi_function("PMPI_Group_translate_ranks");
    mpi.extent = mpi_function("PMPI_Type_get_extent");
    mpi.true_extent = mpi_function("PMPI_Type_get_true_extent");
    mpi.request_status = mpi_function("PMPI_Request_get_status");
    mpi.is_cancelled = mpi_function("PMPI_Test_cancelled");
    return mpi.world && mpi.rank && mpi.size && mpi.is_inter && mpi.group && mpi.free_group &&
           mpi.translate && mpi.extent && mpi.true_extent && mpi.request_status && mpi.is_cancelled;
}

uintptr_t mpi_world(void)
{
    return mpi.world;
}

uint64_t mpi_handle_in(uintptr_t argument)
{
    return mpi.interface->handle_bytes == sizeof(int) ? (unsigned)argument : argument;
}

uint64_t mpi_handle_at(uintptr_t handles, size_t index)
{
    return mpi.interface->handle_bytes == sizeof(int) ? ((const unsigned *)handles)[index]
                                                      : ((const uintptr_t *)handles)[index];
}

static bool find_ranks_in_world(uintptr_t communicator, int count, const int *ranks, int *in_world)
{
    uintptr_t own = 0;
    uintptr_t world = 0;
    if (mpi.group(communicator, &own) != 0)
        return false;
    bool has_world = mpi.group(mpi.world, &world) == 0;
    bool is_found = has_world && mpi.translate(own, count, ranks, world, in_world) == 0;
    if (has_world)
        mpi.free_group(&world);
    mpi.free_group(&own);
    return is_found;
}

// The ranks cannot agree on a number, as some may not be recorded, and would never answer.
static uint64_t key_of_members(uintptr_t communicator, int count, uint64_t origin)
{
    int *ranks = calloc(2 * (size_t)count, sizeof *ranks);
    for (int i = 0; ranks && i < count; i++)
        ranks[i] = i;
    uint64_t key = 0;
    if (ranks && find_ranks_in_world(communicator, count, ranks, ranks + count))
        key = XXH3_64bits_withSeed(ranks + count, (size_t)count * sizeof *ranks, origin) | 1;
    free(ranks);
    return key;
}

bool mpi_group_of(uintptr_t communicator, struct mpi_group *group)
{
    uint64_t handle = mpi_handle_in(communicator);
    if (keyed_items_get(&groups, handle, group))
        return true;
    int is_inter = true;
    if (mpi.is_inter(communicator, &is_inter) != 0 || is_inter || mpi.rank(communicator, &group->rank) != 0 ||
        mpi.size(communicator, &group->size) != 0)
        return false;
    uint64_t origin = 0;
    keyed_items_get(&origins, handle, &origin);
    group->key = key_of_members(communicator, group->size, origin);
    keyed_items_put(&groups, handle, group);
    return true;
}

void mpi_note_origin(uint64_t communicator, uint64_t origin)
{
    keyed_items_put(&origins, communicator, &origin);
    keyed_items_remove(&groups, communicator);
}

void mpi_forget_communicator(uint64_t communicator)
{
    keyed_items_remove(&origins, communicator);
    keyed_items_remove(&groups, communicator);
}

bool mpi_extent_of(uintptr_t type, intptr_t first, intptr_t last, struct mpi_extent *extent)
{
    intptr_t unused;
    intptr_t stride;
    intptr_t start;
    intptr_t bytes;
    if (mpi.extent(type, &unused, &stride) != 0 || mpi.true_extent(type, &start, &bytes) != 0)
        return false;
    extent->start = start + (stride < 0 ? last : first) * stride;
    extent->end = start + (stride < 0 ? first : last) * stride + bytes;
    return true;
}

bool mpi_peer_is_open(struct mpi_peer peer)
{
    return peer.rank == mpi.interface->any_source || (peer.rank >= 0 && peer.tag < 0);
}

enum request_state mpi_state_of(uint64_t request)
{
    uint64_t status[LARGEST_STATUS_WORDS] = {0};
    int has_ended = false;
    int is_cancelled = false;
    if (mpi.request_status(request, &has_ended, status) != 0 || !has_ended)
        return REQUEST_IS_UNDER_WAY;
    return mpi.is_cancelled(status, &is_cancelled) == 0 && is_cancelled ? REQUEST_IS_CANCELLED
                                                                        : REQUEST_HAS_ENDED;
}

size_t mpi_status_bytes(void)
{
    return mpi.interface->status_bytes;
}

bool mpi_status_is_ignored(uintptr_t statuses)
{
    return statuses == mpi.interface->ignored_status;
}

struct mpi_peer mpi_sender_in(uintptr_t statuses, size_t index)
{
    const int *fields =
        (const int *)(statuses + index * mpi.interface->status_bytes + mpi.interface->sender_offset);
    return (struct mpi_peer){fields[0], fields[1]};
}
