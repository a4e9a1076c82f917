dnl EXM_FLINT
dnl Finds FLINT, which the command, the tests and the benchmark compare results with. The library
dnl itself never links it.
AC_DEFUN([EXM_FLINT], [
AC_ARG_WITH([flint],
    [AS_HELP_STRING([--with-flint@<:@=DIR@:>@], [check results with FLINT @<:@if found@:>@])],
    [], [with_flint=check])
have_flint=no
flint_summary="no (--without-flint)"
AS_IF([test "$with_flint" != no], [
    AS_CASE([$with_flint], [yes|check], [FLINT_LIBS=-lflint], [
        FLINT_CPPFLAGS="-isystem $with_flint/include"
        FLINT_LIBS="-L$with_flint/lib -lflint"
        flint_rpath="-R$with_flint/lib"])
    exm_save_CPPFLAGS=$CPPFLAGS exm_save_LIBS=$LIBS
    CPPFLAGS="$FLINT_CPPFLAGS $CPPFLAGS" LIBS="$FLINT_LIBS $LIBS"
    AC_MSG_CHECKING([for FLINT 2.9 or later])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
        #include <flint/fmpz_mat.h>
        #if __FLINT_RELEASE < 20900
        #error too old
        #endif
        ]], [[fmpz_mat_t m; fmpz_mat_init(m, 1, 1);]])], [have_flint=yes])
    AC_MSG_RESULT([$have_flint])
    CPPFLAGS=$exm_save_CPPFLAGS LIBS=$exm_save_LIBS
    AS_IF([test $have_flint = yes], [
        AC_DEFINE([HAVE_FLINT], [1], [Define if FLINT is there to compare with.])
        FLINT_LIBS="$FLINT_LIBS $flint_rpath"
        flint_summary=yes
    ], [test "$with_flint" = check], [
        FLINT_LIBS=
        flint_summary="no (not found), so --check compares with GMP"
    ], [AC_MSG_ERROR([--with-flint was given, but FLINT 2.9 or later was not found])])])
AC_SUBST([FLINT_CPPFLAGS])
AC_SUBST([FLINT_LIBS])
AM_CONDITIONAL([HAVE_FLINT], [test $have_flint = yes])
])
