libinternal_la_SOURCES += \
	src/io/csv.c \
	src/io/entry.c \
	src/io/flint.c \
	src/io/floats.c src/io/floats.h \
	src/io/format.c src/io/format.h \
	src/io/fplll.c \
	src/io/pari.c \
	src/io/polynomial.c \
	src/io/read.c \
	src/io/reader.c src/io/reader.h \
	src/io/text.c src/io/text.h \
	src/io/title.c \
	src/io/token.c src/io/token.h \
	src/io/write.c
