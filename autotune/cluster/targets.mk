# whet-mpi, the only program that links MPI. It is built where MPICC works; `make MPICC=` leaves it out.
MPICC ?= mpicc
RELAY = autotune/cluster/mpi/relay.c
HAS_MPI := $(if $(MPICC),$(shell $(MPICC) -E -include mpi.h -x c /dev/null >/dev/null 2>&1 && echo yes))

.PHONY: cluster-scaling

ifdef HAS_MPI
$(BUILD)/whet: | $(BUILD)/whet-mpi
ANALYZED += $(RELAY)
endif

$(BUILD)/whet-mpi: $(RELAY) autotune/cluster/frame.h autotune/measure/process.h
	@mkdir -p $(@D) && echo 'LINK $@'
	@$(MPICC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $< -o $@

$(BUILD)/$(RELAY:.c=.tidy): BASE_FLAGS += $(patsubst %,-isystem %,$(shell $(MPICC) --showme:incdirs))

# The benchmark: 16 ranks against one, on the recorded spaces in SPACES.
SPACES ?= ../shared/spaces

cluster-scaling: $(BUILD)/whet
	$(PYTHON) tests/suite/cluster_scaling.py --whet $< $(SCALING_OPTIONS) $(SPACES)/*.json.gz
