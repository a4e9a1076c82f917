dnl EXM_CPU_KERNELS(name, NAME, flags, header, statements)
dnl Builds the kernels `name` if the compiler takes the statements under the flags. Only that file
dnl gets the flags, as NAME_CFLAGS, so the library still loads on any processor.
AC_DEFUN([EXM_CPU_KERNELS], [
AC_MSG_CHECKING([whether $CC builds the $1 kernels])
exm_save_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS $3"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <$4>]], [[$5]])], [exm_works=yes], [exm_works=no])
CFLAGS=$exm_save_CFLAGS
AC_MSG_RESULT([$exm_works])
AC_SUBST([$2_CFLAGS], ["$3"])
AM_CONDITIONAL([HAVE_$2], [test $exm_works = yes])
AS_IF([test $exm_works = yes], [
    AC_DEFINE([HAVE_$2], [1], [Define if the $1 kernels are built.])
    cpu_kernels="$cpu_kernels $1"])
])
