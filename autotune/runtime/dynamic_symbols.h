/* What a shared object imports and exports, read from its bytes without running any of it. */
#ifndef WHET_AUTOTUNE_RUNTIME_DYNAMIC_SYMBOLS_H
#define WHET_AUTOTUNE_RUNTIME_DYNAMIC_SYMBOLS_H

#include "autotune/runtime/image.h"

#include <elf.h>

/* Returns NULL past the last, and for anything but a 64-bit ELF file. `*name` gets the symbol's. */
Elf64_Sym *dynamic_symbol_at(Image image, size_t index, const char **name);

/* NULL if there is none of that name. */
Elf64_Sym *dynamic_symbol(Image image, const char *name);

/* The first bytes of what the symbol defines, which may be unaligned; NULL if the file does not hold so many. */
const char *symbol_contents(Image image, const Elf64_Sym *symbol, size_t length);

#endif
