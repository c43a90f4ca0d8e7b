// Waste inside Thrust, some of it in one template with two instances.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "common.h"

const size_t COUNT = 1 << 21;

template <typename Key> SCENARIO sort_often()
{
    thrust::device_vector<Key> keys(COUNT);
    REPEAT (round, 2 * ROUNDS) {
        thrust::sequence(keys.rbegin(), keys.rend(), Key(round));
        thrust::sort(keys.begin(), keys.end()); //! alloc.repeated
    }
    use(Key(keys[0]));
}

SCENARIO assign_often()
{
    thrust::host_vector<unsigned> table(COUNT, 3);
    thrust::device_vector<unsigned> on_device(COUNT);
    unsigned *total = device_words(1);
    REPEAT (round, 2 * ROUNDS) {
        on_device = table; //! copy.duplicate
        slow_add<<<1, 1>>>(total, thrust::raw_pointer_cast(on_device.data()), 1);
    }
    use_and_free(total);
}

SCENARIO wait_in_each_algorithm()
{
    thrust::device_vector<unsigned> values(COUNT);
    REPEAT (round, 2 * ROUNDS) {
        slow_store<<<1, 1>>>(thrust::raw_pointer_cast(values.data()), round, 500);
        thrust::fill(values.begin() + 1, values.end(), round); //! sync.unnecessary
        think(500);
    }
    use(values[0]);
}

int main()
{
    sort_often<unsigned>();
    sort_often<unsigned long long>();
    assign_often();
    wait_in_each_algorithm();
    return finish();
}
