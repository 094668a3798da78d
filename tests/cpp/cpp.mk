# The C++ suite. It has a program of its own, so that the C suite needs no C++ compiler.

.PHONY: unit-cpp cpp-same-code
test: unit-cpp

CPP_BUILD := $(BUILD)/tests/cpp
CPP_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,\
    $(filter-out %/module.cpp %/same_code.cpp,$(wildcard tests/cpp/*.cpp)))

$(CPP_BUILD)/no_exceptions.o: EXTRA_FLAGS := -fno-exceptions -fno-rtti
$(CPP_BUILD)/cpp20.o: EXTRA_FLAGS := -std=c++20
$(BUILD)/tidy/tests/cpp/cpp20.cpp.ok: TIDY_FLAGS += -std=c++20
$(CPP_BUILD)/module.o: EXTRA_FLAGS := -fPIC -fvisibility=hidden

$(CPP_BUILD)/module.so: $(CPP_BUILD)/module.o $(DEBUG_LIB)
	$(CXX17) -shared -Wl,-soname,$(@F) -Wl,--exclude-libs,ALL $(LDFLAGS) $^ -o $@

$(CPP_BUILD)/unit: $(CPP_OBJECTS) $(BUILD)/tests/harness.o $(BUILD)/tests/support/crew.o \
    $(DEBUG_LIB) $(CPP_BUILD)/module.so
	$(CXX17) -Wl,-rpath,'$$ORIGIN' $(LDFLAGS) $^ $(shell pkg-config --libs check) -o $@

packages.unit-cpp := g++ check pkg-config
unit-cpp: $(CPP_BUILD)/unit ## the Check suite for C++
	$(call step,C++ tests)
	$<

# Not part of `test`: another compiler may pick other registers, and be none the worse.
packages.cpp-same-code := g++
cpp-same-code: $(CPP_BUILD)/in_c.text $(CPP_BUILD)/in_cpp.text ## compare the machine code of C and C++ calls
	$(call step,C++ compiles to the same code as C)
	test -s $< && cmp $^

$(CPP_BUILD)/in_cpp.text: EXTRA_FLAGS := -DWITH_CLASSES
$(CPP_BUILD)/%.text: tests/cpp/same_code.cpp $(wildcard include/lfpool/*.hpp include/lfpool/cpp/*) \
    $(LIB_HEADERS)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -Iinclude $(WARNINGS) $(EXTRA_FLAGS) -c $< -o $@.o
	objcopy -O binary -j .text $@.o $@
