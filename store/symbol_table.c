#include "store/symbol_table.h"

static int compare_symbols(const void *left, const void *right)
{
    const struct function_symbol *one = left;
    const struct function_symbol *other = right;
    return one->address != other->address ? COMPARE(one->address, other->address)
                                          : COMPARE(one->index, other->index);
}

void symbol_table_read(struct symbol_table *table, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size > 0)
            array_push(&table->functions,
                       (struct function_symbol){address, symbol.st_size, name, i,
                                                GELF_ST_BIND(symbol.st_info) != STB_LOCAL});
    }
    array_sort(&table->functions, compare_symbols);
}

void symbol_table_free(struct symbol_table *table)
{
    array_free(&table->functions);
    map_free(&table->by_name);
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0;
    size_t high = table->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->functions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    const struct function_symbol *symbol = &table->functions.items[low - 1];
    return address - symbol->address < symbol->bytes ? symbol->name : NULL;
}

static void index_names(struct symbol_table *table)
{
    for (uint32_t i = 0; i < table->functions.count; i++) {
        uint64_t key = hash_string(table->functions.items[i].name);
        if (table->functions.items[i].is_global || map_get(&table->by_name, key) == 0)
            map_put(&table->by_name, key, i + 1);
    }
}

const struct function_symbol *symbol_table_find_name(struct symbol_table *table, const char *name)
{
    if (table->by_name.count == 0)
        index_names(table);
    uint32_t number = map_get(&table->by_name, hash_string(name));
    return number != 0 ? &table->functions.items[number - 1] : NULL;
}
