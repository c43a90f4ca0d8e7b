#include "collector/mpi/mpi_operation.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "collector/mpi/keyed_items.h"

enum {
    MOST_CHANNELS = 1 << 18,
    TAGS_TOLD_APART = 256,   // a program may use the iteration's number
    ORIGINS_TOLD_APART = 64, // or make a communicator in each
    // Larger messages wait for their receive in every MPI, and smaller ones in some.
    LARGEST_EAGER_BYTES = 64 << 10,
};

enum aspect {
    MESSAGE_IS_SENT,
    RECEIVE_IS_POSTED,
    ALL_HAVE_COME,
    ROOT_HAS_COME,
    COMMUNICATOR_IS_MADE,
};

// A row of messages, or of collective calls, and then one of them.
struct turn {
    uint64_t group;
    int32_t sender;
    int32_t receiver;
    int32_t tag;
    int32_t aspect;
    uint64_t number;
};

static struct keyed_items counts = KEYED_ITEMS(uint64_t, MOST_CHANNELS);

// Each end counts under its own aspect, as a rank may send to itself.
static struct turn next_turn(struct turn turn, int step)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uint64_t channel = XXH3_64bits(&turn, sizeof turn);
    pthread_mutex_lock(&lock);
    keyed_items_get(&counts, channel, &turn.number);
    if (!keyed_items_put(&counts, channel, &(uint64_t){turn.number + (uint64_t)step}))
        turn.group = 0;
    pthread_mutex_unlock(&lock);
    return turn;
}

static uint64_t key_of(struct turn turn, enum aspect aspect)
{
    turn.aspect = aspect;
    return turn.group == 0 ? 0 : XXH3_64bits(&turn, sizeof turn) % TIE_KEY_LIMIT | 1;
}

static void arrive(struct timed_call *call, uint64_t key)
{
    if (key != 0)
        timed_call_add_tie(call, key, TIE_ARRIVES);
}

static void add_need(struct mpi_operation *operation, uint64_t key, unsigned role)
{
    operation->needs[operation->need_count].key = key;
    operation->needs[operation->need_count++].role = role;
}

static struct mpi_peer peer_at(const struct mpi_arguments *arguments, int position)
{
    return (struct mpi_peer){(int)mpi_argument(arguments, position),
                             (int)mpi_argument(arguments, position + 1)};
}

bool mpi_operation_describe(struct mpi_operation *operation, const struct mpi_arguments *arguments)
{
    static _Atomic uint64_t last_number;
    const struct mpi_form *form = arguments->form;
    *operation = (struct mpi_operation){form, ++last_number};
    bool has_group = form->communicator || form->meeting != NOT_COLLECTIVE;
    uintptr_t communicator = form->communicator ? mpi_argument(arguments, form->communicator) : mpi_world();
    if (has_group && !mpi_group_of(communicator, &operation->group) && form->meeting != NOT_COLLECTIVE)
        return form->buffers[0].address == 0;
    for (size_t i = 0; i < MOST_MPI_BUFFERS; i++)
        operation->buffers[i] = mpi_buffer_of(arguments, &form->buffers[i], operation->group);
    if (form->root)
        operation->root = (int)mpi_argument(arguments, form->root);
    if (form->destination)
        operation->destination = peer_at(arguments, form->destination);
    if (form->source)
        operation->source = peer_at(arguments, form->source);
    return true;
}

// A test for a message may find none, and then takes no turn.
bool mpi_operation_is_open(const struct mpi_operation *operation)
{
    return operation->form->source && (mpi_peer_is_open(operation->source) || operation->form->flag);
}

static void send_to(struct mpi_operation *operation, struct mpi_peer peer, struct timed_call *call)
{
    struct turn turn = {operation->group.key, operation->group.rank, peer.rank, peer.tag % TAGS_TOLD_APART,
                        MESSAGE_IS_SENT};
    turn = next_turn(turn, 1);
    arrive(call, key_of(turn, MESSAGE_IS_SENT));
    bool waits = operation->form->is_synchronous || operation->buffers[0].bytes > LARGEST_EAGER_BYTES;
    add_need(operation, key_of(turn, RECEIVE_IS_POSTED), waits ? TIE_NEEDS : TIE_MAY_NEED);
}

static struct turn receives_from(const struct mpi_operation *operation, struct mpi_peer peer)
{
    return (struct turn){operation->group.key, peer.rank, operation->group.rank, peer.tag % TAGS_TOLD_APART,
                         RECEIVE_IS_POSTED};
}

static void receive_from(struct mpi_operation *operation, struct mpi_peer peer, struct timed_call *call)
{
    struct turn turn = next_turn(receives_from(operation, peer), operation->form->leaves_message ? 0 : 1);
    if (!operation->form->leaves_message)
        arrive(call, key_of(turn, RECEIVE_IS_POSTED));
    add_need(operation, key_of(turn, MESSAGE_IS_SENT), TIE_NEEDS);
}

static void meet(struct mpi_operation *operation, struct timed_call *call)
{
    enum mpi_meeting meeting = operation->form->meeting;
    bool is_root = operation->root == operation->group.rank;
    struct turn turn = next_turn((struct turn){operation->group.key, .aspect = ALL_HAVE_COME}, 1);
    bool needs_all = meeting == ALL_NEED_ALL || (meeting == ROOT_NEEDS_ALL && is_root);
    arrive(call, key_of(turn, ALL_HAVE_COME));
    add_need(operation, key_of(turn, ALL_HAVE_COME), needs_all ? TIE_NEEDS : TIE_MAY_NEED);
    if (meeting == ALL_NEED_ROOT && is_root)
        arrive(call, key_of(turn, ROOT_HAS_COME));
    else if (meeting == ALL_NEED_ROOT)
        add_need(operation, key_of(turn, ROOT_HAS_COME), TIE_NEEDS);
}

void mpi_operation_start(struct mpi_operation *operation, struct timed_call *call)
{
    const struct mpi_form *form = operation->form;
    operation->is_active = true;
    operation->need_count = 0;
    if (form->meeting != NOT_COLLECTIVE)
        meet(operation, call);
    if (form->has_unknown_peers)
        add_need(operation, 0, TIE_NEEDS);
    if (form->destination && operation->destination.rank >= 0)
        send_to(operation, operation->destination, call);
    if (form->source && operation->source.rank >= 0 && !mpi_operation_is_open(operation))
        receive_from(operation, operation->source, call);
}

void mpi_operation_cancel(struct mpi_operation *operation)
{
    if (operation->form->source && operation->source.rank >= 0 && !mpi_operation_is_open(operation))
        next_turn(receives_from(operation, operation->source), -1);
    operation->is_active = false;
}

uint64_t mpi_operation_origin(const struct mpi_operation *operation)
{
    struct turn turn = next_turn((struct turn){operation->group.key, .aspect = COMMUNICATOR_IS_MADE}, 1);
    turn.number %= ORIGINS_TOLD_APART;
    return key_of(turn, COMMUNICATOR_IS_MADE);
}

void mpi_operation_finish(struct mpi_operation *operation, const struct mpi_peer *sender,
                          struct timed_call *call)
{
    if (mpi_operation_is_open(operation) && sender && sender->rank >= 0)
        receive_from(operation, *sender, call);
    else if (mpi_operation_is_open(operation) && !sender)
        add_need(operation, 0, TIE_NEEDS);
    for (size_t i = 0; i < operation->need_count; i++)
        timed_call_add_tie(call, operation->needs[i].key, operation->needs[i].role);
    operation->is_active = false;
}
