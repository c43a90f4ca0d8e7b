// MPI may read and write the GPU's memory through a network card, with no call of the driver's, and a message
// tells another rank that work is done. So each of its calls pays the debts, and counts as a change to
// memory.
#include <errno.h>

#include "fixer/entry/process.h"
#include "fixer/fixes/stopping.h"
#include "fixer/streams/streams.h"
#include "inject/mpi_functions.h"

// It may go on using memory after it has returned, and end that in a call that we do not see.
static void note_unknown_call(void)
{
    process_read_plan();
    streams_stop_following("the program uses a part of MPI that is not followed");
    if (process_is_attached())
        settle_everything();
}

static void prepare(enum mpi_role role)
{
    int saved_errno = errno;
    is_inside_fixer = true;
    if (role == MPI_STARTS)
        process_note_mpi_start();
    else if (role == MPI_IS_UNKNOWN)
        note_unknown_call();
    else if (process_is_attached())
        settle_everything();
    is_inside_fixer = false;
    errno = saved_errno;
}

int mpi_call(struct mpi_entry *entry, const uintptr_t words[MPI_CALL_WORDS])
{
    if (!is_inside_fixer)
        prepare(entry->form->role);
    int status = mpi_forward(entry, words);
    streams_note_change();
    return status;
}
