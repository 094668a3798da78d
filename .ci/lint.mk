.PHONY: format format-check tidy shell-check

code_with = $(wildcard $(foreach top,include src tests stress bench examples,\
    $(foreach suffix,$1,$(top)/*.$(suffix) $(top)/*/*.$(suffix) $(top)/*/*/*.$(suffix))))
ALL_SOURCES := $(call code_with,c cpp)
ALL_HEADERS := $(call code_with,h hpp)

packages.format := clang-format
format: ## lay out all C and C++ with clang-format
	@clang-format -i $(ALL_SOURCES) $(ALL_HEADERS)

packages.format-check := clang-format
format-check: ## fail if `make format` would change anything
	@clang-format --dry-run --Werror $(ALL_SOURCES) $(ALL_HEADERS)

packages.shell-check := shellcheck
shell-check: ## run ShellCheck on every script
	shellcheck -x --severity=warning bootstrap .ci/run $(wildcard packaging/*.sh) $(call code_with,sh)

# A stamp for each source. A file that needs more flags adds to its stamp's TIDY_FLAGS.
TIDY := $(BUILD)/tidy
packages.tidy = clang-tidy gcc-mingw-w64-x86-64-win32 $(packages.test) \
    $(packages.viewer) $(packages.jobs-check) $(packages.stress) $(packages.bench)
tidy: $(ALL_SOURCES:%=$(TIDY)/%.ok) ## clang-tidy, and clang's warnings, on all C and C++

$(TIDY)/%.c.ok: TIDY_LANGUAGE := -std=c11
$(TIDY)/%.cpp.ok: TIDY_LANGUAGE := -std=c++17
$(patsubst %,$(TIDY)/%.ok,$(wildcard src/os*windows.c src/os/windows.c tests/platform/windows_*.c)): \
    TIDY_FLAGS += --target=x86_64-w64-mingw32

$(TIDY)/%.ok: % $(ALL_HEADERS) .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet --checks='clang-diagnostic-*' $< -- $(TIDY_LANGUAGE) -Iinclude $(WARNINGS) \
	    -fno-caret-diagnostics $(TIDY_FLAGS)
	@touch $@
