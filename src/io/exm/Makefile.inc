libinternal_la_SOURCES += \
	src/io/exm/file.c src/io/exm/file.h \
	src/io/exm/layout.c src/io/exm/layout.h \
	src/io/exm/numbers.c src/io/exm/numbers.h \
	src/io/exm/pack.c src/io/exm/pack.h \
	src/io/exm/partial.c \
	src/io/exm/read.c \
	src/io/exm/search.c src/io/exm/search.h \
	src/io/exm/unpack.c src/io/exm/unpack.h \
	src/io/exm/write.c \
	src/io/replace.c src/io/replace.h \
	src/io/target.c src/io/target.h
