PREFIX ?= /usr/local
LIBDIR ?= lib

.PHONY: install uninstall amalgamation

# Through the environment, so that no character of a path means anything to the shell.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)
INSTALLER = VERSION=$(VERSION) LIB=$(LIB) SHARED_LIB=$(SHARED_LIB) SHARED_FILE=$(SHARED_FILE) \
    SONAME=$(SONAME) PTHREAD=$(PTHREAD) packaging/install.sh

install: all ## install under PREFIX (/usr/local); also takes DESTDIR and LIBDIR
	@$(INSTALLER) install

uninstall: ## remove what install put there
	@$(INSTALLER) uninstall

AMALGAMATION := $(BUILD)/amalgamation
amalgamation: $(addprefix $(AMALGAMATION)/lfpool.,h c hpp) ## the library as lfpool.h and lfpool.c

$(AMALGAMATION)/lfpool.h: packaging/amalgamate.awk LICENSE $(LIB_HEADERS)
	@mkdir -p $(@D)
	awk -f $< include/lfpool/lfpool.h >$@

# Private headers come first, as a source may include one under an #if. The OS's files come last,
# as <windows.h> takes many names.
$(AMALGAMATION)/lfpool.c: packaging/amalgamate.awk LICENSE $(LIB_PRIVATE_HEADERS) $(LIB_SOURCES)
	@mkdir -p $(@D)
	awk -v header=lfpool.h -f $< $(filter %.h,$^) $(filter-out src/os%,$(LIB_SOURCES)) \
	    $(filter src/os%,$(LIB_SOURCES)) >$@

$(AMALGAMATION)/lfpool.hpp: include/lfpool/lfpool.hpp
	@mkdir -p $(@D)
	cp $< $@
