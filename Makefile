# `make help` lists the targets. Each directory's own .mk file adds its targets, and names the
# Debian packages that they need in `packages.TARGET` lines, which ./bootstrap reads.

VERSION := $(shell sed -n 's/^.define LFPOOL_VERSION "\(.*\)"/\1/p' include/lfpool/lfpool.h)
# The inline fast path bakes layouts into its callers, so each minor version is a new ABI.
ABI_VERSION := $(basename $(VERSION))

TRIPLET := $(shell $(CC) -dumpmachine 2>/dev/null)
target_is = $(strip $(foreach word,$1,$(findstring $(word),$(TRIPLET))))
TARGET_OS := $(strip $(or $(if $(call target_is,mingw32 windows-gnu),windows),\
    $(if $(call target_is,apple macos),macos),$(call target_is,wasm),elf))

BUILD ?= build$(if $(SANITIZE),/$(SANITIZE),$(if $(DEBUG),/debug))
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow $(if $(WERROR),-Werror)

sanitize.thread := -fsanitize=thread
sanitize.address := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitize.valgrind := -DLFPOOL_VALGRIND
SANITIZER := $(if $(SANITIZE),$(or $(sanitize.$(SANITIZE)),\
    $(error SANITIZE must be thread, address or valgrind)))

ASSERTIONS := $(if $(DEBUG)$(SANITIZE),-DLFPOOL_DEBUG)

COMMON_FLAGS = -Iinclude $(PTHREAD) $(WARNINGS) $(SANITIZER) $(ASSERTIONS) $(CPPFLAGS)
C11 = $(CC) -std=c11 $(COMMON_FLAGS) $(CFLAGS)
CXX17 = $(CXX) -std=c++17 $(COMMON_FLAGS) $(CXXFLAGS)

# Make shows its commands only with V=1. Otherwise a recipe names its step, in one line.
ifndef V
.SILENT:
MAKEFLAGS += --no-print-directory
endif
step = @echo '== $(strip $1)'

LIB_SOURCES := $(wildcard src/*.c src/*/*.c)
LIB_PRIVATE_HEADERS := $(wildcard src/*.h src/*/*.h)
LIB_HEADERS := $(wildcard include/lfpool/*.h include/lfpool/detail/*.h)
LIB_CXX_HEADERS := $(wildcard include/lfpool/*.hpp include/lfpool/*/*.hpp)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o)
LIB := $(BUILD)/liblfpool.a
# For a program that compiles the library's sources itself.
LIB_FILES := $(LIB_SOURCES) $(LIB_PRIVATE_HEADERS) $(LIB_HEADERS)

# Tests link DEBUG_LIB, which has the assertions in every build.
DEBUG_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/asserting/%.o)
DEBUG_LIB := $(if $(ASSERTIONS),$(LIB),$(BUILD)/asserting/liblfpool.a)

# SHARED_LIB is what a program links to, and SHARED_FILE holds the code.
ifeq ($(TARGET_OS),windows)
EXE := .exe
SHARED_LIB := $(BUILD)/liblfpool.dll.a
SHARED_FILE := $(BUILD)/lfpool.dll
else
PTHREAD := -pthread
shared_name = liblfpool$(if $(filter macos,$(TARGET_OS)),$1.dylib,.so$1)
SONAME := $(call shared_name,.$(ABI_VERSION))
SHARED_LIB := $(BUILD)/$(call shared_name)
SHARED_FILE := $(BUILD)/$(call shared_name,.$(VERSION))
endif

.PHONY: all install uninstall amalgamation format lint tidy clean help
.DELETE_ON_ERROR:

packages.CC.clang := clang libclang-rt-dev
packages.SANITIZE.valgrind := valgrind
packages.all := make gcc libc6-dev
all: $(LIB) $(SHARED_LIB) ## the static and shared libraries (the default)

# Position-independent in the archive too, so that a plugin can hold it.
lib_flags.elf := -fPIC -fvisibility=hidden -fno-semantic-interposition
lib_flags.macos := -fvisibility=hidden
$(LIB_OBJECTS) $(DEBUG_OBJECTS): EXTRA_FLAGS := $(lib_flags.$(TARGET_OS))

$(DEBUG_OBJECTS): $(BUILD)/asserting/%.o: %.c
	@mkdir -p $(@D)
	$(C11) -DLFPOOL_DEBUG $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(C11) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX17) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(LIB): $(LIB_OBJECTS)
$(BUILD)/asserting/liblfpool.a: $(DEBUG_OBJECTS)
$(LIB) $(BUILD)/asserting/liblfpool.a:
	rm -f $@
	$(AR) rcs $@ $^
	$(call step,built $@)

ifeq ($(TARGET_OS),windows)
# Compiled apart from the archive, whose users would otherwise export the API themselves.
$(SHARED_LIB): $(LIB_FILES)
	@mkdir -p $(@D)
	$(C11) -DLFPOOL_BUILD_DLL -shared -Wl,--out-implib,$@ $(LDFLAGS) $(LIB_SOURCES) -o $(SHARED_FILE)
	$(call step,built $(SHARED_FILE))
else
shared_flags.elf := -Wl,-soname,$(SONAME) -Wl,-Bsymbolic-functions
shared_flags.macos := -install_name @rpath/$(SONAME) -current_version $(VERSION)
$(SHARED_LIB): $(LIB_OBJECTS)
	$(C11) -shared $(shared_flags.$(TARGET_OS)) $(LDFLAGS) $^ -o $(SHARED_FILE)
	ln -sf $(notdir $(SHARED_FILE)) $(@D)/$(SONAME)
	ln -sf $(SONAME) $@
	$(call step,built $@)
endif

PREFIX ?= /usr/local
LIBDIR ?= lib

# The paths go through the environment, so that none of their characters means anything to the shell.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)

packages.install := cmake
install: ## install under PREFIX (/usr/local); also takes DESTDIR and LIBDIR
uninstall: ## remove what install put there
install uninstall:
	BUILD='$(BUILD)' CC='$(CC)' CFLAGS='$(SANITIZER) $(ASSERTIONS) $(CPPFLAGS) $(CFLAGS)' \
	    LDFLAGS='$(LDFLAGS)' SYSTEM=$(if $(EXE),Windows) packaging/install.sh $@

AMALGAMATION := $(BUILD)/amalgamation
AMALGAMATED := $(addprefix $(AMALGAMATION)/lfpool.,h c hpp)
amalgamation: $(AMALGAMATED) ## the library as lfpool.h and lfpool.c
	$(call step,built $(AMALGAMATION))

# Private headers come first, as a source may include one under an #if. The OS's files come last,
# as <windows.h> takes many names.
amalgamate.c := -v header=lfpool.h $(LIB_PRIVATE_HEADERS) $(filter-out src/os/%,$(LIB_SOURCES)) \
    $(filter src/os/%,$(LIB_SOURCES))
amalgamate.h := include/lfpool/lfpool.h
amalgamate.hpp := -v header=lfpool.h include/lfpool/lfpool.hpp
$(AMALGAMATED): packaging/amalgamate.awk LICENSE $(LIB_FILES) $(LIB_CXX_HEADERS)
	@mkdir -p $(@D)
	awk -f $< $(amalgamate$(suffix $@)) >$@

code_with = $(wildcard $(foreach top,include src tests stress bench examples,\
    $(foreach suffix,$1,$(top)/*.$(suffix) $(top)/*/*.$(suffix) $(top)/*/*/*.$(suffix))))
ALL_SOURCES := $(call code_with,c cpp)
ALL_HEADERS := $(call code_with,h hpp)

packages.format := clang-format
format: ## lay out all C and C++ with clang-format
	clang-format -i $(ALL_SOURCES) $(ALL_HEADERS)

packages.lint = $(packages.format) shellcheck
lint: ## fail if `make format` would change anything, or if ShellCheck faults a script
	$(call step,clang-format)
	clang-format --dry-run --Werror $(ALL_SOURCES) $(ALL_HEADERS)
	$(call step,ShellCheck)
	shellcheck -x --severity=warning bootstrap .ci/run $(wildcard packaging/*.sh) $(call code_with,sh)

# Each source has a stamp file. A source that needs more flags adds to its stamp's TIDY_FLAGS.
TIDY := $(BUILD)/tidy
packages.tidy = clang-tidy $(packages.mingw) $(packages.test) $(packages.viewer) \
    $(packages.examples) $(packages.stress) $(packages.bench)
packages.mingw := gcc-mingw-w64-x86-64-win32
tidy: $(ALL_SOURCES:%=$(TIDY)/%.ok) ## clang-tidy, and clang's warnings, on all C and C++

$(TIDY)/%.c.ok: TIDY_LANGUAGE := -std=c11
$(TIDY)/%.cpp.ok: TIDY_LANGUAGE := -std=c++17
$(foreach source,$(ALL_SOURCES),$(if $(findstring windows,$(source)),$(TIDY)/$(source).ok)): \
    TIDY_FLAGS += --target=x86_64-w64-mingw32

$(TIDY)/%.ok: % $(ALL_HEADERS) .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet --checks='clang-diagnostic-*' $< -- $(TIDY_LANGUAGE) -Iinclude $(WARNINGS) \
	    -DLFPOOL_DEBUG -fno-caret-diagnostics $(TIDY_FLAGS)
	@touch $@

clean: ## remove everything that was built
	rm -rf build

help: ## this list
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-20s %s\n", $$1, $$2 }' \
	    $(filter-out %.d,$(MAKEFILE_LIST))
	@echo
	@echo 'DEBUG=1 builds the library with its assertions, into build/debug/.'
	@echo 'SANITIZE=thread, address or valgrind does so too, into build/thread/ and so on.'
	@echo 'BUILD=DIRECTORY builds elsewhere: give each CC, and each set of flags, its own.'
	@echo 'WERROR=1 makes warnings errors, and V=1 shows every command.'
	@echo './bootstrap TARGET first installs the packages that the target needs.'

include tests/tests.mk stress/stress.mk bench/bench.mk examples/examples.mk
-include $(wildcard $(foreach top,src asserting tests stress bench examples,\
    $(BUILD)/$(top)/*.d $(BUILD)/$(top)/*/*.d $(BUILD)/$(top)/*/*/*.d))
