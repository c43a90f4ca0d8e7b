#include <stdio.h>
#include <unistd.h>

#include "support/map.h"
#include "support/median.h"
#include "support/path.h"
#include "support/prefault.h"
#include "support/progress.h"
#include "support/range_map.h"
#include "support/units.h"
#include "testing.h"

TEST(a_range_map_agrees_with_an_array)
{
    enum {
        ADDRESSES = 64
    };
    uint32_t expected[ADDRESSES] = {0};
    struct range_map map = {0};
    range_array found = {0};
    for (uint32_t step = 0; step < 2000; step++) {
        uint64_t start = hash_pair(step, 0) % ADDRESSES;
        struct range range = {start, start + hash_pair(step, 1) % (ADDRESSES - start + 1), step % 5};
        uint64_t occupied = 0;
        range_map_find(&map, range.start, range.end, &found);
        array_each (part, &found)
            occupied += part->end - part->start;
        range_map_set(&map, range);
        for (uint64_t address = 0; address < ADDRESSES; address++) {
            bool is_inside = address >= range.start && address < range.end;
            occupied -= is_inside && expected[address] != 0;
            expected[address] = is_inside ? range.value : expected[address];
            assert_int_equal(range_map_get(&map, address), expected[address]);
        }
        assert_int_equal(occupied, 0);
    }
    array_free(&found);
    range_map_free(&map);
}

TEST(a_map_keeps_its_values_as_it_grows)
{
    struct map map = {0};
    for (uint32_t i = 0; i < 5000; i++)
        map_put(&map, (uint64_t)i << 32, i + 1);
    for (uint32_t i = 0; i < 5000; i++)
        assert_int_equal(map_get(&map, (uint64_t)i << 32), i + 1);
    assert_int_equal(map_get(&map, 1), 0);
    map_free(&map);
}

TEST(paths_are_joined_and_related)
{
    struct arena arena = {0};
    assert_string_equal(path_join(&arena, "/a/b", "../c/./d"), "/a/c/d");
    assert_string_equal(path_join(&arena, "/a", "../x"), "/x");
    assert_string_equal(path_join(&arena, "/a", "/b//c"), "/b/c");
    assert_string_equal(path_relative(&arena, "/a/build", "/a/src/x.cu"), "../src/x.cu");
    assert_string_equal(path_relative(&arena, "/a", "/b/x.cu"), "../b/x.cu");
    assert_string_equal(path_relative(&arena, "/a/bc/d", "/a/b/x.cu"), "../../b/x.cu");
    assert_string_equal(path_relative(&arena, "/a/b", "/a/b"), "../b");
    assert_null(path_inside("/a/b", "/a/bc/x.cu"));
    arena_free(&arena);
}

TEST(quantities_are_short)
{
    assert_string_equal(DURATION(999), "999 ns");
    assert_string_equal(DURATION(143200000), "143 ms");
    assert_string_equal(DURATION(999700000), "1.0 s");
    assert_string_equal(SIZE(1536), "1.5 KiB");
    assert_string_equal(PERCENTAGE(4, 1000), "0.4%");
}

struct numbered {
    int64_t key;
    size_t position;
};

static int compare_keys(const void *left, const void *right)
{
    return COMPARE(((const struct numbered *)left)->key, ((const struct numbered *)right)->key);
}

TEST(a_sort_is_stable_and_has_the_median_in_its_middle)
{
    for (size_t count = 1; count < 200; count++) {
        ARRAY(struct numbered) list = {0};
        int64_t keys[200];
        for (size_t i = 0; i < count; i++) {
            keys[i] = (int64_t)hash_pair(count, i) >> count % 64;
            array_push(&list, (struct numbered){keys[i], i});
        }
        array_sort(&list, compare_keys);
        for (size_t i = 0; i < count; i++) {
            const struct numbered *item = &list.items[i];
            assert_int_equal(item->key, keys[item->position]);
            assert_true(i == 0 || item[-1].key < item->key ||
                        (item[-1].key == item->key && item[-1].position < item->position));
        }
        assert_int_equal(median_of(keys, count), list.items[count / 2].key);
        array_free(&list);
    }
}

TEST(progress_shows_after_a_second_and_clears_its_line)
{
    char shown[100] = "";
    FILE *terminal = fmemopen(shown, sizeof shown, "w");
    progress_enable(terminal);
    progress_report("no task", 1, 2);
    progress_begin();
    progress_report("too early", 1, 2);
    usleep(1050000);
    progress_begin();
    progress_report("reading", 2, 5);
    progress_end();
    assert_string_equal(shown, "\r\033[Kcuadvise: reading: 40%");
    progress_end();
    assert_string_equal(shown, "\r\033[Kcuadvise: reading: 40%\r\033[K");
    progress_enable(NULL);
    fclose(terminal);
}

static void note_thread(void *thread)
{
    *(pthread_t *)thread = pthread_self();
}

TEST(only_a_long_side_task_gets_a_thread)
{
    const size_t row_counts[] = {10, 10000000};
    for (size_t i = 0; i < COUNT_OF(row_counts); i++) {
        struct side_task task;
        pthread_t thread = pthread_self();
        side_task_start(&task, note_thread, &thread, row_counts[i]);
        side_task_finish(&task);
        assert_int_equal(pthread_equal(thread, pthread_self()) != 0, i == 0);
    }
}

TEST(an_array_keeps_what_is_written_while_its_pages_are_fetched)
{
    const uint32_t count = 3000000;
    id_array ids = {0};
    array_push(&ids, 0);
    struct prefault prefault;
    prefault_room(&prefault, &ids, count - 1);
    for (uint32_t i = 1; i < count; i++)
        array_push(&ids, i);
    prefault_finish(&prefault);
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < count; i++)
        wrong += ids.items[i] != i;
    assert_int_equal(wrong, 0);
    array_free(&ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_map_agrees_with_an_array),
        cmocka_unit_test(a_map_keeps_its_values_as_it_grows),
        cmocka_unit_test(paths_are_joined_and_related),
        cmocka_unit_test(quantities_are_short),
        cmocka_unit_test(a_sort_is_stable_and_has_the_median_in_its_middle),
        cmocka_unit_test(only_a_long_side_task_gets_a_thread),
        cmocka_unit_test(an_array_keeps_what_is_written_while_its_pages_are_fetched),
        cmocka_unit_test(progress_shows_after_a_second_and_clears_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
