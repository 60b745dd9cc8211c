# `make` builds build/whet. BUILD names the folder for everything that is built.
BUILD ?= build
LLVM ?= $(firstword $(foreach v,19 20 18 17,$(patsubst %/include/clang-c,%,$(wildcard /usr/lib/llvm-$v/include/clang-c))))

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
BASE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -I. -Iinclude -I$(BUILD) -isystem $(LLVM)/include \
    -DWHET_LLVM='"$(LLVM)"'
LIBRARIES = -L$(LLVM)/lib -lclang -lisl -ljansson -lOpenCL -ldl -lm

# Files under an `embedded` folder are not compiled: they are text that variants carry.
SOURCES := $(sort $(shell find ast backends autotune specializers -name '*.c' -not -path '*/embedded/*'))
EMBEDDED := include/whet/variant.h $(shell find backends autotune -type f -path '*/embedded/*')
MAIN = autotune/cli/main.c
OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAIN),$(SOURCES)))

TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_SUPPORT = $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
TESTS = $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/whet

$(BUILD)/whet: $(BUILD)/$(MAIN:.c=.o) $(BUILD)/whet.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/whet.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(EMBEDDED:%=$(BUILD)/%.inc)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# The bytes of a file and a terminator, to #include between the braces of a char array.
$(BUILD)/%.inc: %
	@mkdir -p $(@D)
	@{ od -An -v -td1 $< | sed 's/[0-9]\+/&,/g'; echo 0; } >$@

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcs $@ $^

$(TESTS): %: %.o $(BUILD)/tests/support.a $(BUILD)/whet.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(BUILD)/$(MAIN:.c=.d) $(TESTS:=.d) $(TEST_SUPPORT:.o=.d)
