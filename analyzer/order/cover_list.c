#include "analyzer/order/cover_list.h"

// Numbers count from 1. Segment k starts at number 2 to the k.
static struct cover *cover_numbered(const struct cover_list *list, size_t number)
{
    int segment = 63 - __builtin_clzll(number);
    return &list->segments.items[segment][number - ((size_t)1 << segment)];
}

void cover_list_add(struct cover_list *list, struct cover cover)
{
    if (++list->count >> list->segments.count != 0)
        array_push(&list->segments, reallocate(NULL, list->count, sizeof cover));
    *cover_numbered(list, list->count) = cover;
}

struct cover cover_list_at(const struct cover_list *list, size_t position)
{
    return *cover_numbered(list, position + 1);
}

// The answer is mostly near the end, so the search widens from there.
struct cover cover_list_first_reaching(const struct cover_list *list, uint32_t point)
{
    size_t low = list->count;
    size_t high = low;
    for (size_t stride = 1; low > 0 && cover_numbered(list, low)->point >= point; stride *= 2) {
        high = low - 1;
        low -= LESSER(stride, low);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cover_numbered(list, middle + 1)->point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low < list->count ? *cover_numbered(list, low + 1) : (struct cover){0};
}

void cover_list_free(struct cover_list *list)
{
    array_each (segment, &list->segments)
        free(*segment);
    array_free(&list->segments);
    list->count = 0;
}
