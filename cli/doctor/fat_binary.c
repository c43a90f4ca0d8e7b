#include "cli/doctor/fat_binary.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "fat_binary_format.h"

struct bytes {
    const unsigned char *start;
    size_t count;
};

static bool peek(const struct bytes *rest, void *header, size_t header_bytes)
{
    if (rest->count < header_bytes)
        return false;
    memcpy(header, rest->start, header_bytes);
    return true;
}

static bool skip(struct bytes *rest, uint64_t count)
{
    if (rest->count < count)
        return false;
    rest->start += count;
    rest->count -= count;
    return true;
}

static void count_in_container(struct bytes rest, struct device_images *images)
{
    struct fat_image header;
    while (peek(&rest, &header, sizeof header) && header.header_bytes >= sizeof header &&
           skip(&rest, header.header_bytes) && skip(&rest, header.body_bytes)) {
        images->count++;
        images->debug_count += (header.flags & FAT_IMAGE_DEBUG) != 0;
    }
}

// The linker pads each object's part to its alignment.
static void skip_padding(struct bytes *rest)
{
    while (rest->count > 0 && *rest->start == 0)
        skip(rest, 1);
}

struct device_images fat_binary_count_images(const void *section, size_t bytes)
{
    struct device_images images = {0};
    struct bytes rest = {section, bytes};
    struct fat_container header;
    while (peek(&rest, &header, sizeof header) && header.magic == FAT_CONTAINER_MAGIC &&
           header.header_bytes >= sizeof header && skip(&rest, header.header_bytes)) {
        struct bytes body = {rest.start, header.body_bytes};
        if (!skip(&rest, header.body_bytes))
            break;
        count_in_container(body, &images);
        skip_padding(&rest);
    }
    return images;
}
