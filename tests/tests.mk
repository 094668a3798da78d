.PHONY: test unit unit-large test-headers test-docs

UNIT := $(BUILD)/tests/unit
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/*.c tests/support/*.c))
UNIT_MODULES := check jansson libseccomp

$(UNIT_OBJECTS): EXTRA_FLAGS = $(shell pkg-config --cflags $(UNIT_MODULES))

$(UNIT): $(UNIT_OBJECTS) $(LIB)
	$(C11) $(LDFLAGS) $^ $(shell pkg-config --libs $(UNIT_MODULES)) -o $@

packages.test := pkg-config check libjansson-dev libseccomp-dev g++
test: unit test-headers test-docs ## the Check suites, and checks of the headers and the docs

packages.unit := pkg-config check libjansson-dev libseccomp-dev
unit: $(UNIT) ## the Check suite for C; CK_RUN_SUITE=tests/test_timer.c runs one file
	CK_EXCLUDE_TAGS=large $(UNIT)

packages.unit-large := pkg-config check libjansson-dev libseccomp-dev
unit-large: $(UNIT) ## 100 million objects, and one of 1 GiB: needs 3 GiB, and no sanitizer
	CK_INCLUDE_TAGS=large $(UNIT)

packages.test-headers := g++
test-headers: $(SHARED_LIB) $(LIB) ## each header compiles alone, and each function is exported
	CC='$(CC)' CXX='$(CXX)' tests/headers.sh $^

packages.test-docs := g++
test-docs: $(LIB) ## the code in the docs is an excerpt of a source file, or runs
	C11='$(C11)' CXX17='$(CXX17)' tests/docs.sh $(LIB) $(wildcard README.md docs/*.md)
