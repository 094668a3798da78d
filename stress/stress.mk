# The checks of concurrency: the stress test, the explorer and the mutants.
# docs/verification.md says what each one shows.

.PHONY: stress soak explore mutants

STRESS := $(BUILD)/stress/stress
STRESS_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,\
    $(wildcard stress/*.c stress/scenarios/*.c) tests/support/crew.c)

$(BUILD)/stress/sync.o: EXTRA_FLAGS := -fno-sanitize=thread

# The linker takes this build of the stack, and so leaves out the archive's.
$(BUILD)/stress/stack.o: src/core/stack.c
	@mkdir -p $(@D)
	$(C11) -DLFPOOL_DEBUG -include stress/stack_seam.h -MMD -MP -c $< -o $@

$(STRESS): $(STRESS_OBJECTS) $(BUILD)/stress/stack.o $(DEBUG_LIB)
	$(C11) $(LDFLAGS) $^ $(shell pkg-config --libs ck libseccomp) -o $@

packages.stress := pkg-config libck-dev libseccomp-dev
stress: $(STRESS) ## about 20 s of scenarios on up to 256 threads; ARGS=--help lists the options
	$(call step,stress test)
ifdef ARGS
	$(STRESS) $(ARGS)
else
	$(STRESS) --threads 2-32 --seconds 12
	$(STRESS) --threads 256 --seconds 4
endif

packages.soak = $(packages.stress)
soak: $(STRESS) ## the same scenarios for 20 minutes, in which memory must not grow
	$(call step,soak)
	$(STRESS) --seconds 720 --watch-memory $(ARGS)
	$(STRESS) --seconds 480 --pool-seconds 4 --threads 2-16 $(ARGS)

# The explorer has its own build of the library, which takes no sanitizer from the command line.
EXPLORER_BUILD := $(BUILD)/explorer
EXPLORER := $(EXPLORER_BUILD)/explore
EXPLORER_OBJECTS := $(patsubst %.c,$(EXPLORER_BUILD)/%.o,\
    $(filter-out src/os/posix% src/os/windows%,$(LIB_SOURCES)) $(wildcard stress/explorer/*.c))
# Its magazines, segments and thresholds are tiny, so that a few calls reach every path.
EXPLORER_DEFINES := -I. -DLFPOOL_DEBUG -DLFPOOL_SEAM='"stress/explorer/seam.h"' \
    -DLFP_MAGAZINE_UNIT=3 -DLFP_MAGAZINE_CLASSES=2 -DLFP_BACK_OFF_CALLS=1 -DLFP_FEW_GROUPS=1 \
    -DLFP_NEAR_SLOTS=seam_near_slots -DLFP_STOCK_PER_CACHE=0 -DLFP_STOCK_UNDER_CAP=0 \
    -DLFP_LONGEST_SEGMENT=3 -DLFP_LEAST_JOB=64

# TSan's instrumentation makes the calls that plain.c answers. world.c holds the inline code.
$(EXPLORER_BUILD)/%.o: EXPLORER_FLAGS := -O2 -g
$(EXPLORER_BUILD)/src/%.o: EXPLORER_FLAGS := -O1 -fsanitize=thread \
    -Dmemset=memory_set -Dmemcpy=memory_copy -Dmemmove=memory_copy
$(EXPLORER_BUILD)/src/os/%.o: EXPLORER_FLAGS := -O1
$(EXPLORER_BUILD)/stress/explorer/world.o: EXPLORER_FLAGS := -O1 -fsanitize=thread
$(BUILD)/tidy/stress/explorer/%.ok: TIDY_FLAGS += $(EXPLORER_DEFINES)

$(EXPLORER_OBJECTS): $(EXPLORER_BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -Iinclude $(EXPLORER_DEFINES) $(WARNINGS) $(CPPFLAGS) $(EXPLORER_FLAGS) \
	    -MMD -MP -c $< -o $@

$(EXPLORER): $(EXPLORER_OBJECTS)
	$(CC) $(LDFLAGS) -Wl,--wrap=lfp_annotate_is_watched,--wrap=lfp_heap_allocate $^ -o $@

-include $(wildcard $(EXPLORER_OBJECTS:.o=.d))

explore: $(EXPLORER) ## every interleaving of small scenarios; DEEPER=1 raises the bounds
	$(call step,explorer)
	$(EXPLORER) $(if $(DEEPER),--deeper $(DEEPER)) $(ARGS)

packages.mutants = $(packages.stress)
mutants: ## plant faults in a copy of the library, and see each one caught; ARGS=REGEX picks some
	$(call step,mutants)
	CC='$(CC)' stress/mutants/run.sh $(BUILD)/mutants $(if $(ARGS),'$(ARGS)')
