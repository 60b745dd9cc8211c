# make                  builds build/whet, libwhet and libwhet-jit, with whet-mpi if there is MPI, and installs nothing
# make demo             tunes an example on the CPU and through OpenCL
# make test             runs the tests, plain and then under ASan and UBSan; libwhet's tests of threads also under TSan
# make lint             checks layout, warnings and static analysis; `make format` fixes the layout
# make install          installs under PREFIX; packaging/targets.mk also has uninstall, dist and deb
# make overhead         measures what libwhet adds to a call, and its time to load
# make jit-times        measures libwhet-jit's first call, and its hits on disk and in memory
# make gains            races each example specializer against the built-in ones
# make cluster-scaling  measures what 16 MPI ranks gain and lose against one, on recorded spaces
# make judge-packages   installs what tests/suite/judge needs
#
# demo, test, lint and deb first install the packages that they lack. Everything that is built goes under BUILD.
BUILD ?= build
JOBS ?= $(shell nproc)
LLVM ?= $(firstword $(foreach v,19 20 18 17,$(patsubst %/include/clang-c,%,$(wildcard /usr/lib/llvm-$v/include/clang-c))))
PYTHON ?= /usr/bin/python3
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
SANITIZE = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
BASE_FLAGS = -std=gnu11 -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 -I. -Iinclude -I$(BUILD) -isystem $(LLVM)/include \
    -DWHET_LLVM='"$(LLVM)"'
TEST_FLAGS = -DWHET_BINARY='"$(BUILD)/whet"' -DWHET_PYTHON='"$(PYTHON)"' \
    -DWHET_COMPILER='"$(CC) $(filter -fsanitize=% -fno-sanitize%,$(CFLAGS))"'
LIBRARIES = -L$(LLVM)/lib -lclang -lisl -ljansson -lOpenCL -lz -ldl -lm

BUILD_PACKAGES = gcc libc6-dev libclang-19-dev libclang-common-19-dev libisl-dev libjansson-dev ocl-icd-opencl-dev \
    zlib1g-dev
DEB_PACKAGES = $(BUILD_PACKAGES) dpkg-dev libopenmpi-dev
DEMO_PACKAGES = $(BUILD_PACKAGES) pocl-opencl-icd
TEST_PACKAGES = $(DEMO_PACKAGES) libcmocka-dev clang-19 libomp-19-dev python3-jsonschema \
    g++ qemu-user pkgconf cmake ninja-build groff-base dpkg-dev libopenmpi-dev openmpi-bin
LINT_PACKAGES = $(BUILD_PACKAGES) libcmocka-dev clang-format-19 clang-tidy-19 python3-venv libopenmpi-dev
JUDGE_PACKAGES = $(DEMO_PACKAGES) clang-19 libomp-19-dev libpolly-19-dev libopenblas-dev python3-numpy

# Files under an `embedded` folder are not compiled: they are text that variants carry.
SOURCES := $(sort $(shell find $(wildcard ast backends autotune specializers) -name '*.c' -not -path '*/embedded/*' \
    -not -path '*/mpi/*'))
EMBEDDED := include/whet/variant.h $(shell find backends autotune -type f -path '*/embedded/*')
MAIN = autotune/cli/main.c
OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(MAIN),$(SOURCES)))

# libwhet is the runtime and the little that it shares with the tuner.
SONAME = libwhet.so.1
RUNTIME_SOURCES := $(wildcard autotune/runtime/*.c) ast/arena.c ast/text.c \
    $(filter $(patsubst %,autotune/record/%.c,config configuration digest entry file goal invocation json limit loading members origins path seals speedup),$(SOURCES))
RUNTIME_OBJECTS = $(RUNTIME_SOURCES:%.c=$(BUILD)/%.o)

TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
SUPPORT_SOURCES := $(filter-out tests/fuzz/test_%,$(wildcard tests/support/*.c tests/fuzz/*.c))
TEST_SUPPORT = $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o)
TESTS = $(TEST_SOURCES:%.c=$(BUILD)/%)

# Under ThreadSanitizer only libwhet is built again, and its tests tune with the plain whet.
TSAN = $(BUILD)/tsan
TSAN_TESTS = $(patsubst %.c,$(TSAN)/%,$(filter tests/autotune/runtime/test_threads%,$(TEST_SOURCES)))
TSAN_OBJECTS = $(patsubst %.c,$(TSAN)/%.o,$(RUNTIME_SOURCES) tests/support/workspace.c)

# The suite's kernels and anything under an `inputs` folder are test inputs, and stay as they were written.
FORMATTED = $(shell find $(wildcard ast backends autotune specializers include examples) tests -name '*.[ch]' \
    -not -path 'tests/suite/*/*' -not -path '*/inputs/*')
ANALYZED = $(SOURCES) $(TEST_SOURCES) $(SUPPORT_SOURCES) tests/suite/launches.c tests/suite/overhead.c $(wildcard examples/production/*.c examples/specializers/*.c)

# A second make, started once the packages are in, finds LLVM afresh. It shares the caller's -j if there is one.
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all demo overhead gains test lint format judge-packages clean run-demo run-tests run-lint check-format check-python
.PHONY: run-tsan $(TESTS:=.run) $(TSAN_TESTS:=.run)
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/whet $(BUILD)/libwhet.so

clean:
	rm -rf $(BUILD)

judge-packages:
	@.ci/install-packages $(JUDGE_PACKAGES)

# Building.

$(BUILD)/whet: $(BUILD)/$(MAIN:.c=.o) $(BUILD)/whet.a $(BUILD)/whet.exports
	$(CC) $(CFLAGS) $(LDFLAGS) $(filter-out %.exports,$^) -Wl,@$(lastword $^) $(LIBRARIES) -o $@

# Loaded specializers call into the program. So it holds and exports each function of their header, and no other.
$(BUILD)/whet.exports: $(wildcard include/whet/*.h)
	@mkdir -p $(@D)
	@$(CC) -Iinclude -E -P include/whet/specializer.h | grep -o '\<whet_[a-z0-9_]*(' | sort -u | \
	    sed 's/\(.*\)(/--undefined=\1 --export-dynamic-symbol=\1/' >$@

$(BUILD)/whet.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(RUNTIME_OBJECTS): BASE_FLAGS += -fPIC -fno-semantic-interposition

$(BUILD)/libwhet.so: $(RUNTIME_OBJECTS) autotune/runtime/exports.map
	@echo 'LINK $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),--no-undefined,--version-script,$(lastword $^) \
	    $(RUNTIME_OBJECTS) -ljansson -ldl -lm -pthread -o $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

define COMPILE
@mkdir -p $(@D) && echo 'CC $@'
@$(CC) $(BASE_FLAGS) $(if $(filter tests/%,$<),$(TEST_FLAGS)) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
endef

$(BUILD)/%.o: %.c | $(BUILD)/headers-found $(EMBEDDED:%=$(BUILD)/%.inc)
	$(COMPILE)

# The bytes of a file and a terminator, to #include between the braces of a char array.
$(BUILD)/%.inc: %
	@mkdir -p $(@D)
	@{ od -An -v -td1 $< | sed 's/[0-9]\+/&,/g'; echo 0; } >$@

$(BUILD)/headers-found:
	@command -v $(firstword $(CC)) >/dev/null || \
	    { echo "There is no C compiler called '$(CC)'. 'make demo' installs one." >&2; exit 1; }
	@missing=; \
	for need in clang-c/Index.h:libclang-19-dev isl/ctx.h:libisl-dev jansson.h:libjansson-dev CL/cl.h:ocl-icd-opencl-dev \
	    zlib.h:zlib1g-dev; do \
	    $(CC) $(BASE_FLAGS) $(CPPFLAGS) -E -include $${need%:*} -x c /dev/null >/dev/null 2>&1 || \
	        missing="$$missing $${need#*:}"; \
	done; \
	if [ -n "$$missing" ]; then \
	    echo "whet needs libraries that are missing. On Debian and Ubuntu: sudo apt-get install$$missing" >&2; \
	    echo "'make demo' installs them too. For a libclang outside /usr/lib/llvm-N, pass LLVM=PREFIX." >&2; \
	    exit 1; \
	fi
	@mkdir -p $(@D) && touch $@

include packaging/targets.mk
include autotune/jit/targets.mk
include autotune/cluster/targets.mk

# The demonstration.

demo:
	@.ci/install-packages $(DEMO_PACKAGES)
	@+$(AGAIN) run-demo

run-demo: $(BUILD)/whet
	@rm -rf $(BUILD)/demo && mkdir -p $(BUILD)/demo
	$< tune examples/kernel.c --set n=4000000 --device cpu --budget 25s -o $(BUILD)/demo/config.json
	POCL_CACHE_DIR=$(abspath $(BUILD))/demo/pocl \
	    $< tune examples/kernel.c --set n=4000000 --device opencl --budget 25s -o $(BUILD)/demo/config.json
	$< emit $(BUILD)/demo/config.json -o $(BUILD)/demo/tuned.c

# The benchmark of libwhet.

overhead: all
	@rm -rf $(BUILD)/overhead && mkdir -p $(BUILD)/overhead
	$(BUILD)/whet tune examples/production/smooth.c --set n=1e3,1e5,1e7 --set blend=0.5 --device cpu --budget 15s \
	    -o $(BUILD)/overhead/smooth.json
	$(BUILD)/whet build $(BUILD)/overhead/smooth.json
	$(BUILD)/whet emit $(BUILD)/overhead/smooth.json -o $(BUILD)/overhead/tuned.c
	$(CC) -O2 -fopenmp -c $(BUILD)/overhead/tuned.c -o $(BUILD)/overhead/tuned.o
	$(CC) -O2 -fopenmp -Iinclude tests/suite/overhead.c $(BUILD)/overhead/tuned.o -L$(BUILD) -lwhet -lm \
	    -Wl,-rpath,$(abspath $(BUILD)) -o $(BUILD)/overhead/run
	$(BUILD)/overhead/run $(BUILD)/overhead/smooth.json

# The benchmark of the example specializers.

GAINS = quotient:quantize:n=100000 estrin:feedback:n=100000 running_sum:box:n=1000000:width=255

gains: $(BUILD)/whet
	@mkdir -p $(BUILD)/gains
	@for example in $(GAINS); do \
	    set -- $$(echo $$example | tr : ' '); name=$$1 kernel=$$2; shift 2; \
	    $(CC) -shared -fPIC -Iinclude examples/specializers/$$name.c -o $(BUILD)/gains/$$name.so && \
	    $< compare --kernel "examples/specializers/kernels/$$kernel.c --device cpu $$(printf -- '--set %s ' "$$@")" \
	        --setting built-in --setting "$$name=--specializer $(BUILD)/gains/$$name.so" \
	        --evaluations 30 --seeds 4 -o $(BUILD)/gains/$$name.csv || exit; \
	done

# Tests. `make build/tests/FOLDER/test_NAME.run` runs one program.

test:
	@.ci/install-packages $(TEST_PACKAGES)
	@+$(AGAIN) --output-sync=target run-tests run-tsan
	@+$(AGAIN) --output-sync=target run-tests BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

run-tests: $(TESTS:=.run)

$(TESTS:=.run): export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/leaks.supp:print_suppressions=0
$(TESTS:=.run): export UBSAN_OPTIONS = print_stacktrace=1
# With some heap layouts, LeakSanitizer itself crashes at this test's exit if it follows libraries' thread-local storage.
$(BUILD)/tests/autotune/jit/test_hosts.run: export ASAN_OPTIONS = intercept_tls_get_addr=0
$(TESTS:=.run) $(TSAN_TESTS:=.run): export POCL_CACHE_DIR ?= $(abspath $(BUILD))/pocl
$(TESTS:=.run): %.run: %
	$<

$(filter $(BUILD)/tests/end_to_end/% $(BUILD)/tests/autotune/runtime/%,$(TESTS)): | $(BUILD)/whet $(BUILD)/libwhet.so

$(TESTS): %: %.o $(BUILD)/tests/support.a $(BUILD)/whet.a
	@echo 'LINK $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBRARIES) -o $@

$(BUILD)/tests/support.a: $(TEST_SUPPORT)
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcs $@ $^

# `make build/tsan/tests/autotune/runtime/test_threads.run` runs one program under ThreadSanitizer.

run-tsan: $(TSAN_TESTS:=.run)

# TSan cannot start amid the random addresses of a new kernel. Some containers do not let a program turn them off.
$(TSAN_TESTS:=.run): %.run: % | $(BUILD)/whet
	$(shell setarch -R true 2>/dev/null && echo setarch -R) $<

$(TSAN)/%: private override CFLAGS = -O1 -g -fsanitize=thread

$(TSAN_TESTS): %: %.o $(TSAN_OBJECTS)
	@echo 'LINK $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka -ljansson -lOpenCL -ldl -lm -pthread -o $@

$(TSAN)/%.o: %.c | $(BUILD)/headers-found $(EMBEDDED:%=$(BUILD)/%.inc)
	$(COMPILE)

# Lint. `make build/FOLDER/NAME.tidy` checks one file.

lint:
	@.ci/install-packages $(LINT_PACKAGES)
	@+$(AGAIN) --output-sync=target --keep-going run-lint

run-lint: check-format check-python $(ANALYZED:%.c=$(BUILD)/%.tidy)

format:
	@$(CLANG_FORMAT) -i $(FORMATTED)

check-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(FORMATTED)

$(BUILD)/%.tidy: %.c .clang-tidy | $(BUILD)/headers-found $(EMBEDDED:%=$(BUILD)/%.inc)
	@mkdir -p $(@D) && echo 'LINT $<'
	@$(CC) $(BASE_FLAGS) $(TEST_FLAGS) $(WARNINGS) -Werror -O2 -MMD -MP -MT $@ -MF $@.d -S $< -o /dev/null
	@$(CLANG_TIDY) --quiet $< -- $(BASE_FLAGS) $(TEST_FLAGS) $(WARNINGS) -fno-caret-diagnostics
	@touch $@

$(BUILD)/tests/suite/launches.tidy: BASE_FLAGS = -std=gnu11

check-python: $(BUILD)/venv/bin/ruff
	$< check --no-cache tests tests/suite/judge
	$< format --no-cache --check tests tests/suite/judge

$(BUILD)/venv/bin/ruff: .ci/requirements.txt
	$(PYTHON) -m venv $(BUILD)/venv
	$(BUILD)/venv/bin/pip install --quiet --requirement $<
	@touch $@

-include $(OBJECTS:.o=.d) $(BUILD)/$(MAIN:.c=.d) $(TESTS:=.d) $(TEST_SUPPORT:.o=.d) $(ANALYZED:%.c=$(BUILD)/%.tidy.d)
-include $(TSAN_TESTS:=.d) $(TSAN_OBJECTS:.o=.d)
