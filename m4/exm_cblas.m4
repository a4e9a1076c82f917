dnl EXM_CBLAS
dnl Finds a CBLAS for products of floats. The library loads it on first use, and never links it.
AC_DEFUN([EXM_CBLAS], [
AC_ARG_WITH([cblas],
    [AS_HELP_STRING([--with-cblas@<:@=LIBRARY@:>@],
        [multiply floats with this shared library @<:@libopenblas.so.0, if found@:>@])],
    [], [with_cblas=check])
have_cblas=no
cblas_summary="no (--without-cblas)"
AS_IF([test "$with_cblas" != no], [
    AS_CASE([$with_cblas], [yes|check], [cblas_library=libopenblas.so.0],
        [cblas_library=$with_cblas])
    AS_CASE([$cblas_library], [/*], [CBLAS_LIBS=$cblas_library], [CBLAS_LIBS=-l:$cblas_library])
    exm_save_LIBS=$LIBS
    LIBS="$CBLAS_LIBS $LIBS"
    AC_MSG_CHECKING([for CBLAS in $cblas_library])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cblas.h>]],
        [[double x = 1; cblas_dscal(1, 2, &x, 1);]])], [have_cblas=yes])
    AC_MSG_RESULT([$have_cblas])
    LIBS=$exm_save_LIBS
    AS_IF([test $have_cblas = yes], [
        AC_DEFINE_UNQUOTED([CBLAS_LIBRARY], ["$cblas_library"], [The CBLAS to load, if any.])
        cblas_summary="yes, $cblas_library"
    ], [test "$with_cblas" = check], [
        cblas_summary="no (not found), so floats use the tiled kernel"
    ], [AC_MSG_ERROR([--with-cblas was given, but cblas.h or $cblas_library was not found])])])
AS_IF([test $have_cblas = no], [CBLAS_LIBS=])
AC_SUBST([CBLAS_LIBS])
])
