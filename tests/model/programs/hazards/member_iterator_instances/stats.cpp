#include <vector>
#include "stats.h"
template <class Iterator> unsigned total(Iterator first, Iterator last)
{
    unsigned sum = 0;
    for (; first != last; ++first)
        sum += *first;
    return sum;
}
template unsigned total(std::vector<unsigned>::iterator, std::vector<unsigned>::iterator);
