# The demo, its viewer, and the programs that the guide and the page on job systems quote.
# ARGS passes options: make demo ARGS='--workers 8'.

.PHONY: demo viewer demo-check viewer-check examples

EXAMPLES := $(BUILD)/examples
demo_objects = $(patsubst %,$(EXAMPLES)/demo/%.o,$1)
DEMO_GAME := $(call demo_objects,bullets drones enemies flight game grid history jobs layouts \
    options pool_store queue save state) $(BUILD)/tests/support/crew.o $(LIB)
DEMO_LIBS := -lpopt -lz -lm
DEMO_WRAPS = $(shell awk -F '[(),]' '/^COUNTED/ { print "-Wl,--wrap=" $$2 }' \
    examples/demo/allocations.c)

# gcc vectorises these loops from -O3. With no errno, lrintf() is one instruction. With no fused
# multiply-add, both stores round alike.
DEMO_FLAGS := -O3 -fno-math-errno -ffp-contract=off
$(EXAMPLES)/demo/%.o: EXTRA_FLAGS := $(DEMO_FLAGS)

$(EXAMPLES)/demo/demo: $(call demo_objects,demo allocations malloc_store trace) $(DEMO_GAME)
	$(C11) $(LDFLAGS) $(DEMO_WRAPS) $^ -ljansson $(DEMO_LIBS) -o $@

$(EXAMPLES)/demo/viewer: $(call demo_objects,viewer canvas graphs scene) $(DEMO_GAME)
	$(C11) $(LDFLAGS) $^ -lSDL2 -lSDL2_image -lSDL2_ttf -lfontconfig $(DEMO_LIBS) -o $@

packages.demo := libck-dev libjansson-dev libpopt-dev zlib1g-dev
demo: $(EXAMPLES)/demo/demo ## play the bullet game on lfpool and on malloc; ARGS=--help
	$(call step,the demo)
	$< $(ARGS)

packages.demo-check := $(packages.demo) jq
demo-check: $(EXAMPLES)/demo/demo ## check the demo's checksums, rollback, saved games and trace
	$(call step,checks of the demo)
	COMPILE='$(CC) -std=c11 $(DEMO_FLAGS)' examples/demo/demo-check.sh $<

packages.viewer := $(packages.demo) libsdl2-dev libsdl2-image-dev libsdl2-ttf-dev \
    libfontconfig-dev fonts-dejavu-core
viewer: $(EXAMPLES)/demo/viewer ## watch the game and its pools in a window; ARGS=--help
	$(call step,the viewer)
	$< $(ARGS)

packages.viewer-check := $(packages.viewer) xvfb xauth xdotool netpbm
viewer-check: $(EXAMPLES)/demo/viewer ## run the viewer under Xvfb, forwards and backwards
	$(call step,checks of the viewer)
	xvfb-run --auto-servernum --server-args='-screen 0 1280x800x24 -noreset' \
	    examples/demo/viewer-check.sh $<

# Each of these programs checks its own result. TSan cannot see the synchronisation inside the
# packaged OpenMP, oneTBB and Boost.Fiber, so those three do not run under it.
EXAMPLES_IN_C := $(addprefix $(EXAMPLES)/,guide profiler jobs/render jobs/openmp)
EXAMPLES_IN_CXX := $(addprefix $(EXAMPLES)/jobs/,tbb fibers)
EXAMPLES_SKIPPED := $(if $(filter thread,$(SANITIZE)),%/openmp %/tbb %/fibers)
EXAMPLES_TO_RUN := $(filter-out $(EXAMPLES_SKIPPED),$(EXAMPLES_IN_C) $(EXAMPLES_IN_CXX))

$(EXAMPLES)/jobs/openmp.o: EXTRA_FLAGS := -fopenmp
$(EXAMPLES)/jobs/openmp: EXAMPLE_LIBS := -fopenmp
$(EXAMPLES)/jobs/render: EXAMPLE_LIBS := -lck
$(EXAMPLES)/jobs/tbb: EXAMPLE_LIBS := -ltbb
$(EXAMPLES)/jobs/fibers: EXAMPLE_LIBS := -lboost_fiber -lboost_context

$(addprefix $(EXAMPLES)/,guide profiler jobs/render): $(BUILD)/tests/support/crew.o

$(EXAMPLES_IN_C): %: %.o $(LIB)
	$(C11) $(LDFLAGS) $^ $(EXAMPLE_LIBS) -o $@

$(EXAMPLES_IN_CXX): %: %.o $(LIB)
	$(CXX17) $(LDFLAGS) $^ $(EXAMPLE_LIBS) -o $@

packages.examples := g++ libomp-dev libtbb-dev libboost-fiber-dev libck-dev
examples: $(EXAMPLES_TO_RUN) ## run the examples of the guide and of four job systems
	$(call step,the examples)
	for example in $^; do timeout 60 $$example || exit; done
