#include "verifier/products.h"

#include <ar.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "support/path.h"
#include "verifier/tree.h"

#define DEVICE_CODE "*.ptx *.cubin *.fatbin"

struct product_search {
    struct arena *arena;
    const char *unbuilt;
    product_list *products;
};

bool file_is_compiled(const char *path)
{
    char start[SARMAG] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool has_start = read(file, start, sizeof start) == sizeof start;
    close(file);
    return matches_any(path, DEVICE_CODE) ||
           (has_start && (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, ARMAG, SARMAG) == 0));
}

// nvcc puts the names of its temporary files in the symbols and the debug info, and so in the build ID. Two
// builds of one source agree only in the rest.
static void append_loaded_sections(struct text *loaded, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        bool is_loaded =
            gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_ALLOC;
        const Elf_Data *data = is_loaded ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            text_append_bytes(loaded, data->d_buf, data->d_size);
    }
}

static const char *hash_program(struct arena *arena, const char *path)
{
    struct text contents = {0};
    struct text loaded = {0};
    elf_version(EV_CURRENT);
    Elf *elf =
        file_read(path, &contents) && contents.count > 0 ? elf_memory(contents.items, contents.count) : NULL;
    if (elf)
        append_loaded_sections(&loaded, elf);
    elf_end(elf);
    const char *hash = content_hash(arena, loaded.count > 0 ? &loaded : &contents);
    text_free(&loaded);
    text_free(&contents);
    return hash;
}

static bool was_there_before(struct visit *visit, const char *unbuilt)
{
    struct stat before;
    const struct timespec *now = &visit->entry->fts_statp->st_mtim;
    return lstat(path_join(&visit->arena, unbuilt, visit->name), &before) == 0 &&
           before.st_mtim.tv_sec == now->tv_sec && before.st_mtim.tv_nsec == now->tv_nsec;
}

static enum visit_result add_product(struct visit *visit, void *context)
{
    struct product_search *search = context;
    const FTSENT *entry = visit->entry;
    bool can_run = entry->fts_info == FTS_F && (entry->fts_statp->st_mode & S_IXUSR ||
                                                matches_any(entry->fts_name, "*.so *.so.* " DEVICE_CODE));
    if (can_run && !was_there_before(visit, search->unbuilt))
        array_push(search->products, (struct product){arena_string(search->arena, visit->name),
                                                      hash_program(search->arena, entry->fts_path)});
    return VISIT_GO_ON;
}

bool products_find(struct arena *arena, const char *built, const char *unbuilt, product_list *products,
                   struct error *error)
{
    products->count = 0;
    return tree_walk(built, add_product, &(struct product_search){arena, unbuilt, products}, error);
}

bool products_include(const product_list *products, const struct product *product)
{
    array_each (other, products) {
        if (same_string(other->name, product->name) && same_string(other->hash, product->hash))
            return true;
    }
    return false;
}
