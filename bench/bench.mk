# The benchmark. docs/benchmarks.md has the method.

.PHONY: bench bench-extra bench-check bench-publish

BENCH := $(BUILD)/bench
GAME_DATA ?= /usr/share/games

bench_objects = $(patsubst %,$(BUILD)/%.o,$(basename $(wildcard $(1:%=bench/%))))
BENCH_COMMON := $(call bench_objects,*.c) $(BUILD)/tests/support/crew.o
PAIR_HARNESS := $(call bench_objects,pair/*.c) $(BENCH_COMMON)

# Each adapter is a program, so that its calls are compiled into the timed loops.
PAIR_RUNNERS := $(basename $(call bench_objects,pair/peers/*.c pair/peers/*.cpp)) \
    $(addprefix $(BENCH)/pair/peers/,lfpool_destructor lfpool_pic lfpool_shared)
FRAME_RUNNERS := $(basename $(call bench_objects,frame/stores/*.cpp))
ENTT_RUNNER := $(BENCH)/frame/stores/entt
OTHER_RUNNERS := $(if $(OTHER),$(addprefix $(BENCH)/,pair/peers/other/lfpool \
    pair/peers/other/lfpool_cache frame/stores/other/lfpool))
BENCH_PROGRAMS := $(BENCH)/bench $(PAIR_RUNNERS) $(filter-out $(ENTT_RUNNER),$(FRAME_RUNNERS)) \
    $(BENCH)/lab/lab $(BENCH)/containers/containers $(BENCH)/lua/lua
BENCH_FILES := $(BENCH_PROGRAMS) $(OTHER_RUNNERS) $(BENCH)/noiz2sa.trace $(BENCH)/rrootage.trace \
    $(BUILD)/examples/demo/demo
RUN_BENCH := $(BENCH)/bench $(if $(OTHER),--other-build)

packages.bench = g++ pkgconf libck-dev libjansson-dev libpopt-dev python3-tabulate \
    libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev libdpdk-dev librte-mempool-ring23 \
    libplf-colony-dev liblua5.4-dev libboost-dev libbulletml-dev $(packages.demo) noiz2sa-data rrootage-data
bench: $(BENCH_FILES) ## lfpool against its peers, in about 6 minutes; ARGS=--help lists the options
	$(RUN_BENCH) $(ARGS)

packages.bench-extra = $(packages.bench)
bench-extra: $(BENCH_FILES) $(ENTT_RUNNER) ## the same with EnTT and mimalloc 3 too; needs micromamba
	$(RUN_BENCH) --extra-peers $(ARGS)

packages.bench-check = $(packages.bench) $(packages.bench-publish) jq
bench-check: $(BENCH_FILES) ## a brief run of every benchmark suite, with its output checked
	$(call step,every benchmark suite in brief)
	bench/check.sh $(BENCH)

packages.bench-publish := python3-tabulate python3-matplotlib
bench-publish: ## write the last whole benchmark run into the README and docs/
	bench/report/report.py --publish . $(BENCH)/results/results.json

# Every peer's loops start on a cache line, and call shared libraries without a PLT stub.
BENCH_TUNING := -falign-functions=64 -falign-loops=32 -fno-plt
$(foreach directory,pair/peers frame/stores lab containers lua,$(BENCH)/$(directory)/%.o): \
    EXTRA_FLAGS = $(BENCH_TUNING) $(PEER_FLAGS)

FRAME_FLAGS := -O3
$(BENCH)/frame/stores/%.o: PEER_FLAGS = $(FRAME_FLAGS)

DPDK_FLAGS = -std=gnu11 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libdpdk))
$(BENCH)/pair/peers/dpdk.o: PEER_FLAGS = $(DPDK_FLAGS)
$(BUILD)/tidy/bench/pair/peers/dpdk.c.ok: TIDY_FLAGS += $(DPDK_FLAGS)
$(BENCH)/containers/containers.o: PEER_FLAGS = -std=c++20
$(BUILD)/tidy/bench/containers/containers.cpp.ok: TIDY_FLAGS += -std=c++20

$(BENCH)/pair/peers/lfpool_destructor.o: bench/pair/peers/lfpool_cpp.cpp
	@mkdir -p $(@D)
	$(CXX17) $(EXTRA_FLAGS) -DWITH_DESTRUCTOR -MMD -MP -c $< -o $@

$(BENCH)/pair/peers/lfpool_pic.o: bench/pair/peers/lfpool.c
	@mkdir -p $(@D)
	$(C11) $(EXTRA_FLAGS) -fPIC -MMD -MP -c $< -o $@

# Debian has no EnTT, and only mimalloc 2.
$(BENCH)/extra/include/entt:
	$(call step,installing EnTT and mimalloc 3 from conda-forge)
	micromamba create -q -y -p $(abspath $(BENCH)/extra) -c conda-forge entt=3.16 mimalloc=3.4
$(ENTT_RUNNER).o: PEER_FLAGS = $(FRAME_FLAGS) -isystem $(BENCH)/extra/include
$(ENTT_RUNNER).o: | $(BENCH)/extra/include/entt

$(BENCH)/bench: $(call bench_objects,driver/*.c) $(BENCH_COMMON) | $(BENCH)/report.py
$(BENCH)/record: $(BENCH)/record.o $(BENCH_COMMON)
$(filter-out %_shared,$(PAIR_RUNNERS)): %: %.o $(PAIR_HARNESS) $(LIB)
$(BENCH)/pair/peers/lfpool_shared: $(BENCH)/pair/peers/lfpool.o $(PAIR_HARNESS) $(SHARED_LIB)
$(FRAME_RUNNERS): %: %.o $(BENCH)/frame/script.o $(BENCH_COMMON) $(LIB)
$(BENCH)/lab/lab: $(call bench_objects,lab/*.c) $(BENCH_COMMON) $(LIB)
$(BENCH)/containers/containers: $(BENCH)/containers/containers.o $(BENCH_COMMON) $(LIB)
$(BENCH)/lua/lua: $(BENCH)/lua/lua.o $(BENCH_COMMON) $(LIB) | $(BENCH)/lua/workloads.lua

$(BENCH)/lua/lua: BENCH_LIBS = -l:liblua5.4.a
$(BENCH)/bench: BENCH_LIBS = -ljansson -lpopt
$(BENCH)/record: BENCH_LIBS = -lbulletml
$(BENCH)/pair/peers/lfpool_shared: BENCH_LIBS = -Wl,-rpath,'$$ORIGIN/../../..'
$(BENCH)/pair/peers/dpdk: BENCH_LIBS = -lrte_mempool -lrte_eal
$(BENCH_PROGRAMS) $(ENTT_RUNNER) $(BENCH)/record:
	$(CXX17) $(LDFLAGS) -Wl,--as-needed $^ $(BENCH_LIBS) -lck -o $@

$(BENCH)/report.py:
	@mkdir -p $(@D)
	ln -sf $(abspath bench/report/report.py) $@

$(BENCH)/%.lua: bench/%.lua
	install -D -m 644 $< $@

$(BENCH)/%.trace: $(BENCH)/record
	$< $(sort $(wildcard $(GAME_DATA)/$*/*/*.xml)) >$@

# OTHER is a checkout of lfpool. Its own makefile builds it, into our build directory. The runners
# are phony, as OTHER may name another checkout next time.
ifdef OTHER
OTHER_BUILD := $(abspath $(BENCH))/other$(abspath $(OTHER))
.PHONY: $(OTHER_BUILD)/liblfpool.a $(OTHER_RUNNERS)
$(OTHER_BUILD)/liblfpool.a:
	$(MAKE) -s -C $(OTHER) BUILD=$(OTHER_BUILD) OTHER= $@
OTHER_FLAGS = -I$(OTHER)/include $(BENCH_TUNING) $(LDFLAGS)
$(filter $(BENCH)/pair/%,$(OTHER_RUNNERS)): $(BENCH)/pair/peers/other/%: bench/pair/peers/%.c \
    $(PAIR_HARNESS) $(OTHER_BUILD)/liblfpool.a
	@mkdir -p $(@D)
	$(filter-out -Iinclude,$(C11)) $(OTHER_FLAGS) $^ -lck -lm -o $@
$(BENCH)/frame/stores/other/lfpool: bench/frame/stores/unpacked.cpp $(BENCH)/frame/script.o \
    $(BENCH_COMMON) $(OTHER_BUILD)/liblfpool.a
	@mkdir -p $(@D)
	$(filter-out -Iinclude,$(CXX17)) $(OTHER_FLAGS) $(FRAME_FLAGS) $^ -lck -o $@
endif
