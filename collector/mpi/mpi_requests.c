#include "collector/mpi/mpi_requests.h"

#include "collector/mpi/keyed_items.h"

enum {
    MOST_REQUESTS = 1 << 16
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // from a look at a handle until its change
static struct keyed_items operations = KEYED_ITEMS(struct mpi_operation, MOST_REQUESTS);

void mpi_request_find(struct mpi_request *request, uint64_t handle)
{
    *request = (struct mpi_request){handle};
    keyed_items_get(&operations, handle, &request->operation);
}

static uint64_t number_at(uint64_t handle)
{
    struct mpi_operation operation;
    return keyed_items_get(&operations, handle, &operation) ? operation.number : 0;
}

bool mpi_request_add(const struct mpi_request *request, uint64_t *ended)
{
    pthread_mutex_lock(&lock);
    *ended = number_at(request->handle);
    bool is_added = keyed_items_put(&operations, request->handle, &request->operation);
    pthread_mutex_unlock(&lock);
    return is_added;
}

void mpi_request_update(const struct mpi_request *request)
{
    pthread_mutex_lock(&lock);
    if (request->operation.form && number_at(request->handle) == request->operation.number)
        keyed_items_put(&operations, request->handle, &request->operation);
    pthread_mutex_unlock(&lock);
}

void mpi_request_remove(const struct mpi_request *request)
{
    pthread_mutex_lock(&lock);
    if (number_at(request->handle) == request->operation.number)
        keyed_items_remove(&operations, request->handle);
    pthread_mutex_unlock(&lock);
}
