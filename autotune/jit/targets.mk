# libwhet-jit: this folder, the reader of expressions, and its own copies of the helpers that libwhet keeps to itself.
JIT_SONAME = libwhet-jit.so.1
JIT_SOURCES := $(wildcard autotune/jit/*.c) $(patsubst %,autotune/expression/%.c,expressions tokens vocabulary)
JIT_OWN_OBJECTS = $(JIT_SOURCES:%.c=$(BUILD)/%.o)
JIT_OBJECTS = $(JIT_OWN_OBJECTS) $(patsubst %,$(BUILD)/%.o,ast/arena ast/text \
    $(addprefix autotune/record/,digest file path) $(addprefix autotune/runtime/,cache failure image processor spawn))

ANALYZED += $(wildcard examples/jit/*.c) tests/suite/jit_times.c

.PHONY: jit-times

all: $(BUILD)/libwhet-jit.so

$(JIT_OWN_OBJECTS): BASE_FLAGS += -fPIC -fno-semantic-interposition

# A program's own run path does not serve this library, so it looks for libwhet beside itself.
$(BUILD)/libwhet-jit.so: $(JIT_OBJECTS) $(BUILD)/libwhet.so autotune/jit/exports.map
	@echo 'LINK $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(JIT_SONAME),--no-undefined,--version-script,$(lastword $^) \
	    $(JIT_OBJECTS) -L$(BUILD) -lwhet -ldl -pthread -Wl,-rpath,'$$ORIGIN' -o $(BUILD)/$(JIT_SONAME)
	@ln -sf $(JIT_SONAME) $@

$(filter $(BUILD)/tests/end_to_end/%,$(TESTS)): | $(BUILD)/libwhet-jit.so
$(filter $(BUILD)/tests/autotune/jit/%,$(TESTS)): | $(BUILD)/whet

$(TSAN)/tests/autotune/runtime/test_threads_jit: $(JIT_SOURCES:%.c=$(TSAN)/%.o)
-include $(JIT_SOURCES:%.c=$(TSAN)/%.d)

# The benchmark: a first call, a hit on disk, and one in memory.
jit-times: all
	@rm -rf $(BUILD)/jit-times && mkdir -p $(BUILD)/jit-times
	$(CC) -O2 -Iinclude tests/suite/jit_times.c -L$(BUILD) -lwhet-jit -lwhet -Wl,-rpath,$(abspath $(BUILD)) \
	    -o $(BUILD)/jit-times/run
	$(BUILD)/jit-times/run $(BUILD)/jit-times/cache
