# The explorer has its own build of the library, and takes the place of any sanitizer.
EXPLORER_BUILD := $(BUILD)/explorer
EXPLORER := $(EXPLORER_BUILD)/explore
EXPLORER_OBJECTS := $(patsubst %.c,$(EXPLORER_BUILD)/%.o,\
    $(filter-out src/os_%,$(LIB_SOURCES)) $(wildcard stress/explorer/*.c))
EXPLORER_SEAM := -I. -DLFPOOL_SEAM='"stress/explorer/seam.h"'
EXPLORER_CC = $(CC) -std=c11 -Iinclude $(EXPLORER_SEAM) $(WARNINGS) $(CPPFLAGS) \
    -DLFP_MAGAZINE_MAX=2 -DLFP_SHY_CALLS=1

.PHONY: explore explorer

# For the calls that plain.c answers. The inline fast path is in actions.c.
$(EXPLORER_BUILD)/%.o: EXPLORER_FLAGS := -O2 -g
$(EXPLORER_BUILD)/src/%.o: EXPLORER_FLAGS := -O1 -fsanitize=thread
$(EXPLORER_BUILD)/stress/explorer/actions.o: EXPLORER_FLAGS := -O1 -fsanitize=thread
$(EXPLORER_BUILD)/src/annotate.o: EXPLORER_FLAGS := -O1

$(EXPLORER_OBJECTS): $(EXPLORER_BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(EXPLORER_CC) $(EXPLORER_FLAGS) -MMD -MP -c $< -o $@

$(EXPLORER): $(EXPLORER_OBJECTS)
	$(CC) $(LDFLAGS) -Wl,--wrap=lfp_annotate_is_watched,--wrap=calloc,--wrap=free $^ -o $@

explorer: $(EXPLORER)

$(BUILD)/tidy/stress/explorer/%.ok: TIDY_FLAGS += $(EXPLORER_SEAM)

packages.explore :=
explore: $(EXPLORER) ## every interleaving of small scenarios; DEEPER=1 raises the bounds
	$(EXPLORER) $(if $(DEEPER),--deeper $(DEEPER)) $(ARGS)

-include $(wildcard $(EXPLORER_OBJECTS:.o=.d))
