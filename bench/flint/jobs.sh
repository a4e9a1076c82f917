#!/bin/bash
# jobs.sh [JOB...]: runs whole programs without the drop-in, and then under it on each of $DEVICES,
# by default the CPU. It compares what they print, and gives their times. Run it in a build folder.
# $PYTHON needs python-flint, passagemath-flint and passagemath-modules.
set -eu
jobs=$(dirname "$0")/jobs python=${PYTHON:-python3} work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
[ $# -gt 0 ] || set -- sandpile walk implicit mul solve

TIMEFORMAT='%R s on the clock, %U s in the program, %S s in the system'
for job; do
    case $job in
    implicit) command=(Singular --quiet --no-rc "$jobs/implicit.sing") ;;
    mul | solve) command=("$python" "$jobs/balls.py" "$job") ;;
    *) command=("$python" "$jobs/$job.py") ;;
    esac
    echo "$job, by FLINT:"
    time "${command[@]}" > "$work/plain"
    for device in ${DEVICES:-cpu}; do
        echo "$job, under the drop-in on $device:"
        time ./exactmat run --device "$device" -- "${command[@]}" > "$work/taken"
        cmp "$work/plain" "$work/taken"
    done
done
