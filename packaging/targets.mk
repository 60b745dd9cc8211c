# Installing and packaging. docs/install.md is the guide.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell sed -n 's/^.define WHET_VERSION "\(.*\)"$$/\1/p' autotune/record/version.h)

.PHONY: install uninstall dist deb run-deb

# The scripts take their settings from the environment, where a path needs no quotes.
$(foreach name,PREFIX LIBDIR DESTDIR BUILD VERSION SONAME JIT_SONAME LLVM, \
    $(eval install uninstall dist run-deb: export WHET_$(name) = $$($(name))))

install: all
	@packaging/files install

uninstall:
	@packaging/files uninstall

dist:
	@packaging/dist

deb:
	@.ci/install-packages $(DEB_PACKAGES)
	@+$(AGAIN) run-deb

run-deb: all
	@packaging/deb
