FIELD_DIR := $(BUILD)/stress/field
FIELD := $(FIELD_DIR)/field
FIELD_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/fiber.c,$(wildcard stress/field/*.c)))
FIELD_WRAPPED := mmap munmap mprotect calloc free pthread_key_create pthread_setspecific
FIELD_PROGRAMS := $(addprefix $(FIELD_DIR)/,archive_plugin.so shared_plugin.so static_tls_plugin.so \
    tls_filler.so fiber-gcc fiber-clang patient-address patient-thread) \
    field-patient-address field-patient-valgrind

.PHONY: field field-core field-programs field-patient-address field-patient-valgrind

$(FIELD): $(FIELD_OBJECTS) $(LIB)
	$(C11) $(LDFLAGS) $(FIELD_WRAPPED:%=-Wl,--wrap=%) $^ $(shell pkg-config --libs check) -ldl -o $@

$(FIELD_DIR)/static_tls_plugin.so: private PLUGIN_FLAGS := -DLFPOOL_STATIC_TLS
$(FIELD_DIR)/archive_plugin.so $(FIELD_DIR)/static_tls_plugin.so: stress/field/fixtures/plugin.c \
    $(LIB) | $(FIELD)
	$(C11) $(PLUGIN_FLAGS) -fPIC -shared $(LDFLAGS) $^ -o $@

$(FIELD_DIR)/shared_plugin.so: stress/field/fixtures/plugin.c $(SHARED_LIB) | $(FIELD)
	$(C11) -fPIC -shared -Wl,-rpath,'$$ORIGIN/../..' $(LDFLAGS) $^ -o $@

$(FIELD_DIR)/tls_filler.so: stress/field/fixtures/tls_filler.c | $(FIELD)
	$(C11) -fPIC -shared $(LDFLAGS) $< -o $@

$(FIELD_DIR)/fiber-%: stress/field/fiber.c $(LIB_SOURCES) $(LIB_HEADERS) $(wildcard src/*.h) | $(FIELD)
	$* -std=c11 $(COMMON_FLAGS) -O2 -flto $(filter %.c,$^) -o $@

# A sanitized program with the plain library.
$(FIELD_DIR)/patient-%: stress/field/fixtures/patient.c $(LIB) | $(FIELD)
	$(C11) $(sanitize.$*) $(LDFLAGS) $^ -o $@

# The same program with a library that is built for the tool. Valgrind 3.19 cannot read clang's DWARF 5.
field-patient-address field-patient-valgrind: field-patient-%:
	$(MAKE) --no-print-directory SANITIZE=$* BUILD=$(FIELD_DIR)/$* CFLAGS='$(CFLAGS) -gdwarf-4' \
	    $(FIELD_DIR)/$*/stress/field/patient

$(FIELD_DIR)/patient: $(FIELD_DIR)/fixtures/patient.o $(LIB)
	$(C11) $(LDFLAGS) $^ -o $@

packages.field := pkg-config check clang libclang-rt-14-dev valgrind
field: field-core $(if $(SANITIZE),,field-programs) ## the ways in which real pools have failed their users

field-core: $(FIELD)
	CK_EXCLUDE_TAGS='programs$(if $(SANITIZE), unsanitized)' $(FIELD)

field-programs: $(FIELD) $(FIELD_PROGRAMS)
	cd $(FIELD_DIR) && CK_INCLUDE_TAGS=programs ./field

-include $(wildcard $(FIELD_DIR)/fixtures/*.d)
