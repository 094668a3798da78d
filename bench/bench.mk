# The benchmark. docs/benchmarks.md has the method.

.PHONY: bench bench-mimalloc3 bench-programs bench-check bench-publish

BENCH := $(BUILD)/bench
BENCH_RESULTS ?= $(BENCH)/results
GAME_DATA ?= /usr/share/games

BENCH_PEERS := lfpool lfpool_cache lfpool_typed malloc jemalloc mimalloc tcmalloc dpdk ck_stack \
    mutex floor lfpool_plugin lfpool_counted lfpool_cpp
BENCH_RUNNERS := $(addprefix $(BENCH)/run-,$(BENCH_PEERS) lfpool_shared calls)
bench_objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1:%=bench/%.c)))
BENCH_COMMON := $(call bench_objects,support protocol)
BENCH_HARNESS := $(call bench_objects,runner/*) $(BENCH_COMMON)

packages.bench := g++ pkgconf libck-dev libjansson-dev gnuplot-nox fonts-dejavu-core \
    libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev libdpdk-dev librte-mempool-ring23 \
    libbulletml-dev noiz2sa-data rrootage-data
bench: bench-programs ## lfpool against its peers, in under 3 minutes; ARGS=--help lists the options
	@$(BENCH)/bench $(ARGS)

# Debian has only mimalloc 2.
$(BENCH)/mimalloc3/lib/libmimalloc.so:
	micromamba create -q -y -p $(abspath $(BENCH)/mimalloc3) -c conda-forge mimalloc=3.4

packages.bench-mimalloc3 = $(packages.bench)
bench-mimalloc3: bench-programs $(BENCH)/mimalloc3/lib/libmimalloc.so ## the same with mimalloc 3.4 too; needs micromamba
	@$(BENCH)/bench --mimalloc-prefix $(BENCH)/mimalloc3 $(ARGS)

packages.bench-check := g++ pkgconf libck-dev libjansson-dev gnuplot-nox fonts-dejavu-core jq \
    libjemalloc-dev libmimalloc-dev libgoogle-perftools-dev libdpdk-dev librte-mempool-ring23 \
    libbulletml-dev noiz2sa-data rrootage-data
bench-check: bench-programs ## a brief run of every benchmark suite, with its output checked
	bench/check.sh $(BENCH)/bench

bench-publish: ## copy the last benchmark run into docs/benchmarks.md and docs/bench.png
	bench/publish.sh $(BENCH_RESULTS) docs/benchmarks.md docs/bench.png

bench-programs: $(BENCH)/bench $(BENCH_RUNNERS) $(BENCH)/noiz2sa.trace $(BENCH)/rrootage.trace

$(BENCH)/bench: $(call bench_objects,driver/*) $(BENCH_COMMON)
	$(C11) $(LDFLAGS) $^ -ljansson -lm -o $@

# Every peer's loops start on a cache line, and call shared libraries without a PLT stub.
BENCH_TUNING := -falign-functions=64 -falign-loops=32 -fno-plt
$(BENCH)/peers/%.o $(BENCH)/calls/%.o: EXTRA_FLAGS = $(BENCH_TUNING) $(PEER_FLAGS)
DPDK_FLAGS = -std=gnu11 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libdpdk))
$(BUILD)/tidy/bench/peers/dpdk.c.ok: TIDY_FLAGS += $(DPDK_FLAGS)
$(BENCH)/peers/dpdk.o: PEER_FLAGS = $(DPDK_FLAGS)
$(BENCH)/peers/lfpool_plugin.o: PEER_FLAGS = -fPIC
$(BENCH)/peers/lfpool_counted.o: PEER_FLAGS = $(BENCH_COUNTING)

$(BENCH)/peers/lfpool_plugin.o $(BENCH)/peers/lfpool_counted.o: bench/peers/lfpool.c
	@mkdir -p $(@D)
	$(C11) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

# A second build of the library, which counts its atomics.
BENCH_COUNTING := -Ibench/runner -DLFPOOL_SEAM='"counting.h"'
$(BENCH)/counted/%.o: src/%.c
	@mkdir -p $(@D)
	$(C11) $(BENCH_COUNTING) -MMD -MP -c $< -o $@

$(BENCH_PEERS:%=$(BENCH)/run-%): $(BENCH)/run-%: $(BENCH)/peers/%.o $(BENCH_HARNESS)
$(BENCH)/run-lfpool_shared: $(BENCH)/peers/lfpool.o $(BENCH_HARNESS)
$(BENCH)/run-calls: $(call bench_objects,calls/*) $(BENCH_COMMON)
$(addprefix $(BENCH)/run-,lfpool lfpool_cache lfpool_typed lfpool_cpp calls): $(LIB)
$(BENCH)/run-lfpool_shared $(BENCH)/run-lfpool_plugin: $(SHARED_LIB)
$(BENCH)/run-lfpool_counted: $(LIB_SOURCES:src/%.c=$(BENCH)/counted/%.o)

$(BENCH)/run-lfpool_shared $(BENCH)/run-lfpool_plugin: PEER_LIBS = -Wl,-rpath,'$$ORIGIN/..'
$(BENCH)/run-lfpool_cpp: PEER_LIBS = -lstdc++
$(BENCH)/run-dpdk: PEER_LIBS = -lrte_mempool -lrte_eal
$(BENCH_RUNNERS):
	$(C11) $(LDFLAGS) $^ $(PEER_LIBS) -lck -lm -o $@

$(BENCH)/record: $(BENCH)/record.o $(BENCH)/support.o
	$(CXX17) $(LDFLAGS) $^ -lbulletml -o $@

$(BENCH)/%.trace: $(BENCH)/record
	@$< $(sort $(wildcard $(GAME_DATA)/$*/*/*.xml)) >$@
