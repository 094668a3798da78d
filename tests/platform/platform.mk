# Each platform's target runs make again with that platform's compiler, in a directory of its own.
# LAUNCHER is what runs a program there.
.PHONY: platform-check platform-aarch64 platform-x86 platform-windows
.PHONY: platform-run platform-run-fiber platform-run-windows

cross_make = $(MAKE) --no-print-directory SANITIZE= BUILD=$(BUILD)/$1 CC='$(or $3,$2-gcc)' AR=$2-ar
PLATFORM := $(BUILD)/tests/platform
PLATFORM_LAUNCH = timeout 120 $(LAUNCHER)

packages.platform-check = $(packages.platform-aarch64) $(packages.platform-x86) \
    $(packages.platform-windows)
platform-check: platform-aarch64 platform-x86 platform-windows ## the next three

packages.platform-aarch64 := clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross lld qemu-user
platform-aarch64: export LAUNCHER := qemu-aarch64 -L /usr/aarch64-linux-gnu
platform-aarch64: ## threads and fibers on AArch64 under qemu, with gcc and clang
	+$(call cross_make,aarch64-gcc,aarch64-linux-gnu) platform-run platform-run-fiber
	+$(call cross_make,aarch64-clang,aarch64-linux-gnu,clang --target=aarch64-linux-gnu) \
	    LDFLAGS=-fuse-ld=lld platform-run platform-run-fiber

packages.platform-x86 := gcc-i686-linux-gnu libc6-dev-i386-cross libc6-i386
platform-x86: ## threads and fibers on 32-bit x86
	+$(call cross_make,x86,i686-linux-gnu) CPPFLAGS=-Wno-psabi platform-run platform-run-fiber

packages.platform-windows := cmake gcc-mingw-w64-x86-64-win32 wine wine64
platform-windows: ## threads on Windows under Wine: static, DLL, CMake and amalgamation
	+$(call cross_make,windows,x86_64-w64-mingw32) platform-run-windows

$(PLATFORM)/%-static$(EXE): $(PLATFORM)/%.o $(PLATFORM)/harness.o $(LIB)
	$(C11) $(LDFLAGS) $^ -o $@

$(PLATFORM)/%-shared$(EXE): $(PLATFORM)/%.o $(PLATFORM)/harness.o $(SHARED_LIB)
	$(C11) $(LDFLAGS) $^ -o $@

.SECONDARY: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/platform/*.c))

platform-run: $(PLATFORM)/portable-static $(PLATFORM)/portable-shared
	$(PLATFORM_LAUNCH) $(PLATFORM)/portable-static
	LD_LIBRARY_PATH=$(BUILD) $(PLATFORM_LAUNCH) $(PLATFORM)/portable-shared

$(PLATFORM)/fiber: tests/programs/fiber.c $(LIB_FILES)
	@mkdir -p $(@D)
	$(C11) -O2 -flto $(LDFLAGS) $(filter %.c,$^) -o $@

platform-run-fiber: $(PLATFORM)/fiber
	$(PLATFORM_LAUNCH) $<

ifeq ($(TARGET_OS),windows)
$(PLATFORM)/unload.exe: $(PLATFORM)/windows_unload.o $(PLATFORM)/harness.o | $(SHARED_LIB)
	$(C11) $(LDFLAGS) $^ -o $@

$(PLATFORM)/amalgamated.exe: $(PLATFORM)/windows_threads.o $(PLATFORM)/harness.o amalgamation
	$(C11) $(LDFLAGS) $(filter %.o,$^) $(AMALGAMATION)/lfpool.c -o $@

# A user's project, built on a DLL that CMake has built and installed.
CMAKE_FOR_WINDOWS = cmake --no-warn-unused-cli --log-level=WARNING -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$(CC) \
    -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_INSTALL_PREFIX=$(abspath $(@D)/..)
$(BUILD)/cmake/bin/consumer.exe: CMakeLists.txt $(SHARED_LIB) $(PLATFORM)/windows_threads.o
	$(CMAKE_FOR_WINDOWS) -S . -B $(@D)/../library -DBUILD_SHARED_LIBS=ON
	+cmake --build $(@D)/../library --target install
	$(CMAKE_FOR_WINDOWS) -S tests/package -B $(@D)/../project -DLANGUAGE=C \
	    -DSOURCES='../platform/windows_threads.c;../platform/harness.c' \
	    -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$(abspath $(@D))
	+cmake --build $(@D)/../project

WINDOWS_TESTS := $(addprefix $(PLATFORM)/,unload.exe amalgamated.exe \
    $(foreach test,portable windows_threads,$(test)-static.exe $(test)-shared.exe)) \
    $(BUILD)/cmake/bin/consumer.exe
platform-run-windows: $(WINDOWS_TESTS)
	tests/platform/wine.sh $(BUILD) $^
endif

.PHONY: package-check
packages.package-check = $(packages.install) $(packages.CC.clang) $(packages.platform-x86) g++ git pkg-config python3
package-check: ## install lfpool in every way, and run a program on each
	$(call step,bootstrap)
	tests/package/bootstrap.sh
	$(call step,every way to install)
	MAKE='$(MAKE)' CC='$(CC)' CXX='$(CXX)' WARNINGS='$(WARNINGS)' SANITIZER='$(SANITIZER)' \
	    VERSION=$(VERSION) tests/package/package.sh
