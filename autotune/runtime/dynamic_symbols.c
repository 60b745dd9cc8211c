#include "autotune/runtime/dynamic_symbols.h"

#include <string.h>

/* `count` things of a size, if they lie within the image and are aligned; or else NULL. */
static void *part_of(Image image, size_t offset, size_t count, size_t size)
{
    bool inside = offset <= image.length && count <= (image.length - offset) / size;
    return inside && (size == 1 || offset % 8 == 0) ? image.bytes + offset : NULL;
}

static const Elf64_Shdr *section_at(Image image, size_t index)
{
    const Elf64_Ehdr *header = part_of(image, 0, 1, sizeof *header);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    const Elf64_Shdr *sections = part_of(image, header->e_shoff, header->e_shnum, sizeof *sections);
    return sections && index < header->e_shnum ? &sections[index] : NULL;
}

static const char *bytes_at(Image image, const Elf64_Shdr *section, size_t offset, size_t length)
{
    return section ? part_of(image, section->sh_offset + offset, length, 1) : NULL;
}

Elf64_Sym *dynamic_symbol_at(Image image, size_t index, const char **name)
{
    const Elf64_Shdr *table = NULL;
    for (size_t section = 0; (table = section_at(image, section)) && table->sh_type != SHT_DYNSYM;)
        section++;
    size_t count = table ? table->sh_size / sizeof(Elf64_Sym) : 0;
    Elf64_Sym *symbols = index < count ? part_of(image, table->sh_offset, count, sizeof *symbols) : NULL;
    if (!symbols)
        return NULL;
    const char *own = bytes_at(image, section_at(image, table->sh_link), symbols[index].st_name, 1);
    *name = own ? own : "";
    return &symbols[index];
}

Elf64_Sym *dynamic_symbol(Image image, const char *name)
{
    const char *own = NULL;
    Elf64_Sym *symbol = NULL;
    for (size_t index = 0; (symbol = dynamic_symbol_at(image, index, &own)) && strcmp(own, name) != 0;)
        index++;
    return symbol;
}

const char *symbol_contents(Image image, const Elf64_Sym *symbol, size_t length)
{
    const Elf64_Shdr *section = symbol->st_shndx != SHN_UNDEF ? section_at(image, symbol->st_shndx) : NULL;
    return section ? bytes_at(image, section, symbol->st_value - section->sh_addr, length) : NULL;
}
