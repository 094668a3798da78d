# The tests. One Check program holds the C suite, and tags set apart the tests that need more.
.PHONY: test docs-check unit unit-cpp header-check unit-large unit-programs fuzz coverage

UNIT := $(BUILD)/tests/unit
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/*.c tests/support/*.c))
UNIT_MODULES := check jansson libseccomp
# The calls that tests/faults.c stands in front of.
UNIT_WRAPPED := mmap munmap pthread_key_create pthread_setspecific

$(UNIT_OBJECTS): EXTRA_FLAGS = $(shell pkg-config --cflags $(UNIT_MODULES))

$(UNIT): $(UNIT_OBJECTS) $(DEBUG_LIB)
	$(C11) $(LDFLAGS) $(UNIT_WRAPPED:%=-Wl,--wrap=%) $^ \
	    $(shell pkg-config --libs $(UNIT_MODULES)) -ldl -o $@

packages.test = $(packages.unit) g++
test: ## the Check suites, and the code in the docs, on every core
	+$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN)) --output-sync \
	    unit unit-cpp docs-check

docs-check: $(LIB)
	$(call step,code in the docs)
	C11='$(C11)' CXX17='$(CXX17)' tests/docs.sh $(LIB) $(wildcard README.md docs/*.md)

packages.unit := pkg-config check libjansson-dev libseccomp-dev
unit: $(UNIT) ## the Check suite for C; CK_RUN_SUITE=tests/test_timer.c runs one file
	$(call step,unit tests)
	CK_EXCLUDE_TAGS='large slow programs' $(UNIT)

packages.unit-large = $(packages.unit)
unit-large: $(UNIT) ## the slow tests, and the largest pools: needs 5 GiB, and no sanitizer
	$(call step,large tests)
	CK_INCLUDE_TAGS='large slow' $(UNIT)

# The C++ suite. It has a program of its own, so that the C suite needs no C++ compiler.

CPP_BUILD ?= $(BUILD)/tests/cpp
CPP_OBJECTS := $(patsubst tests/cpp/%.cpp,$(CPP_BUILD)/%.o,\
    $(filter-out %/module.cpp %/same_code.cpp,$(wildcard tests/cpp/*.cpp)))

# Optimising would slow its build, so only header-check does.
CPP_OPTIMISE ?= -O0
$(CPP_BUILD)/%.o: tests/cpp/%.cpp
	@mkdir -p $(@D)
	$(CXX17) $(CPP_OPTIMISE) $(cpp_flags.$*) -MMD -MP -c $< -o $@

cpp_flags.adapters := -DMODULES='"$(CPP_BUILD)"'
cpp_flags.cpp20 := -std=c++20
cpp_flags.module := -fPIC
cpp_flags.no_exceptions := -fno-exceptions -fno-rtti
$(BUILD)/tidy/tests/cpp/%: TIDY_FLAGS += $(cpp_flags.$(basename $(<F)))

$(CPP_BUILD)/module.so $(CPP_BUILD)/module_copy.so: $(CPP_BUILD)/module.o $(DEBUG_LIB)
	$(CXX17) -shared $(LDFLAGS) $^ -o $@

$(CPP_BUILD)/unit: $(CPP_OBJECTS) $(BUILD)/tests/harness.o $(BUILD)/tests/support/crew.o \
    $(DEBUG_LIB) | $(CPP_BUILD)/module.so $(CPP_BUILD)/module_copy.so
	$(CXX17) $(LDFLAGS) $^ $(shell pkg-config --libs check) -ldl -o $@

packages.unit-cpp = $(packages.unit) g++
unit-cpp: $(CPP_BUILD)/unit ## the Check suite for C++
	$(call step,C++ tests)
	$<

packages.header-check = $(packages.unit-cpp)
header-check: $(SHARED_LIB) $(LIB) $(DEBUG_LIB) ## the headers under many flags, and the C++ suite optimised
	$(call step,headers)
	CC='$(CC)' CXX='$(CXX)' tests/headers.sh $(SHARED_LIB) $(LIB)
	+$(MAKE) CPP_BUILD=$(CPP_BUILD)-optimised CPP_OPTIMISE=-O2 unit-cpp

# Plugins and programs that the suite loads or runs, each with its own build of the library.

PROGRAMS := $(BUILD)/tests/programs
MEMORY_ERRORS := tests/programs/memory_errors.c tests/support/crew.c

$(PROGRAMS)/shared_plugin.so: private PLUGIN_FLAGS := -Wl,-rpath,'$$ORIGIN/../..'
$(PROGRAMS)/archive_plugin.so: tests/programs/plugin.c $(LIB)
$(PROGRAMS)/shared_plugin.so: tests/programs/plugin.c $(SHARED_LIB)
$(PROGRAMS)/tls_filler.so: tests/programs/tls_filler.c
$(PROGRAMS)/%.so:
	@mkdir -p $(@D)
	$(C11) $(PLUGIN_FLAGS) -fPIC -shared $(LDFLAGS) $^ -o $@

$(PROGRAMS)/fiber-%: tests/programs/fiber.c $(LIB_FILES)
	@mkdir -p $(@D)
	$* -std=c11 $(COMMON_FLAGS) -O2 -flto $(filter %.c,$^) -o $@

# A sanitized program with the plain library.
$(PROGRAMS)/memory_errors-%: $(MEMORY_ERRORS) $(LIB)
	@mkdir -p $(@D)
	$(C11) $(sanitize.$*) $(LDFLAGS) $^ -o $@

# The library too is built for the tool. Valgrind 3.19 cannot read clang's DWARF 5.
$(PROGRAMS)/with_library-%: $(MEMORY_ERRORS) $(LIB_FILES)
	@mkdir -p $(@D)
	$(C11) $(sanitize.$*) -gdwarf-4 $(LDFLAGS) $(filter %.c,$^) -o $@

packages.unit-programs = $(packages.unit) $(packages.CC.clang) $(packages.SANITIZE.valgrind)
unit-programs: $(addprefix $(PROGRAMS)/,archive_plugin.so shared_plugin.so \
    tls_filler.so fiber-gcc fiber-clang memory_errors-address memory_errors-thread \
    with_library-address with_library-valgrind)
unit-programs: $(UNIT) ## plugins, fibers, and pools under ASan, TSan and Valgrind; not with SANITIZE
	$(call step,plugins and fibers and memory tools)
	cd $(PROGRAMS) && CK_INCLUDE_TAGS=programs ../unit

FUZZ_SECONDS ?= 20
FUZZ := $(BUILD)/tests/fuzz

# A failed REQUIRE must call exit(), because libFuzzer does not see _Exit() and would save no input.
$(FUZZ)/restore: tests/fuzz/restore.c tests/audit.c $(LIB_FILES)
	@mkdir -p $(@D)/corpus
	clang -std=c11 -Iinclude $(WARNINGS) -O1 -g -DLFPOOL_DEBUG -D_Exit=exit -fsanitize=fuzzer \
	    $(sanitize.address) $(filter %.c,$^) -o $@

packages.fuzz = $(packages.CC.clang)
fuzz: $(FUZZ)/restore ## libFuzzer on restore, of pools and sets, under ASan; FUZZ_SECONDS=600 runs longer
	$(call step,fuzzing restore for $(FUZZ_SECONDS) s)
	$< -seed=1 -max_total_time=$(FUZZ_SECONDS) -timeout=5 -rss_limit_mb=1024 -max_len=12000 \
	    -verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus tests/data

# The counters are atomic because gcov derives most counts by subtraction, so a lost update could
# credit a line that never ran.
packages.coverage = $(packages.unit) gcovr
coverage: ## the library's line coverage under the unit tests; fails under 95%
	rm -f $(wildcard $(BUILD)/coverage/*/*.gcda $(BUILD)/coverage/*/*/*.gcda)
	+$(MAKE) BUILD=$(BUILD)/coverage CC=gcc SANITIZE= DEBUG=1 \
	    CFLAGS='-O0 --coverage -fprofile-update=atomic' unit
	gcovr --filter src/ --filter include/ --fail-under-line 95 $(BUILD)/coverage

# Other platforms, and the ways to install.
.PHONY: platform-check package-check

packages.x86 := gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386
packages.platform-check = $(packages.install) $(packages.CC.clang) $(packages.mingw) $(packages.x86) \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-linux-gnueabihf libc6-dev-armhf-cross \
    emscripten lld musl-tools qemu-user runsc wine wine64
platform-check: ## every kind of pool on other platforms; ON=musl,windows chooses some
	MAKE='$(MAKE)' BUILD='$(BUILD)' WARNINGS='$(WARNINGS)' tests/platform/run.sh '$(ON)'

packages.package-check = $(packages.install) $(packages.CC.clang) $(packages.x86) g++ git \
    pkg-config python3
package-check: ## install lfpool in every way, and run a program on each
	$(call step,bootstrap)
	tests/package/bootstrap.sh
	$(call step,every way to install)
	MAKE='$(MAKE)' CC='$(CC)' CXX='$(CXX)' WARNINGS='$(WARNINGS)' SANITIZER='$(SANITIZER)' \
	    VERSION=$(VERSION) tests/package/package.sh
