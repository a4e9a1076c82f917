#!/usr/bin/env bash
# figures.sh FOLDER [PATTERN...]: makes the measurements behind the manual's figures, or those whose
# name or lane matches a pattern, each into FOLDER/NAME. Run it in a build folder, with nothing else
# running.
set -uo pipefail
output=${1:?usage: figures.sh FOLDER [PATTERN...]}
patterns=("${@:2}")
[ $# -gt 1 ] || patterns=('*')
scripts=$(cd "$(dirname "$0")" && pwd)
PATH=$PWD:$PWD/bench:$scripts:$PATH
mkdir -p "$output" || exit
export output

# Each line is a lane, a name and a command. The lanes `core` and `gpu` run at the same time: the
# first on one processor for each command, and the second in turn, on the few that are left. Then
# each command of `whole` has the machine to itself.
measurements() {
    local bench='exactmat-bench --budget 0.3' line index=0
    local on_core="$bench --device cpu --threads 1 --peer-runs 2"
    local on_cores="$bench --device cpu --peer-runs 1" on_gpu="$bench --device gpu --peer-runs 1"
    local sweep='exactmat-bench --all-lowerings --no-phases --budget 0.01 --line-size 1'
    local avx2='EXACTMAT_ISA=avx2 OPENBLAS_CORETYPE=Haswell' vnni='EXACTMAT_ISA=avx512vnni'
    local p=Z/2147483647 lanes="'f32[x]/(x^4-1)' 'f64[x]/(x^4-1)'"
    local machine="i32 f32 f64 'i32[x]/(x^4-1)' $lanes"
    local extensions="'GF(256)' mul:4096 rref:4096 'GF(3^5)' mul:1000 rref:1000"
    extensions+=" 'GF((2^31-1)^2)' mul:1000 rref:1000"
    local charpolys="$p charpoly:2000 Z charpoly:400" px="'Z/1152921504606846883[x]'"
    local polynomials="$px det:64:64:64 solve:64:64:64 'Z[x]' det:40:40:20"
    local above='exactmat-scaling --algorithms auto --limit 99'
    local batch='exactmat-batch --threads 1 --budget 0.1 add mul div abs cmp shift mod sum dot'
    batch+=' 128 256 512 4096 32768 1000000'
    local study="studies.py --no-plots --output ${output@Q}"
    cat << END
core  rational-solve-core exactmat-rational --device cpu solve:1000
core  poly-large-core    $on_core --no-phases --peer-runs 1 --peer-limit 60 poly
core  rational-core      exactmat-rational --device cpu det:{500,1000} solve:500 small:1000
core  study-scaling-cpu  $study --device cpu scaling
core  wide-core          $on_core --no-phases --peer-limit 8 wide Z:4:300000x64
core  winograd-avx2      for l in 0 1; do $avx2 $above --levels \$l --sides 4096 $p; done
core  poly-core          $on_core --no-phases poly-cpu
core  core-amx           $on_core cpu
core  core-vnni          $vnni $on_core cpu
core  core-avx2          $avx2 $on_core cpu
core  core-portable      EXACTMAT_ISA=generic $on_core --no-phases Z:1024:128
core  large-core-amx     $on_core --no-phases --no-peer --budget 3 Z:4096:128
core  field-core-amx     exactmat-field cpu $p lu:4096 mul:4096
core  field-core-vnni    $vnni exactmat-field cpu $p lu:4096 mul:4096
core  bits-core          exactmat-bits cpu mul:16384 rref:16384
core  bits-core-avx2     $avx2 exactmat-bits cpu mul:16384 rref:16384
core  extension-core     exactmat-extension cpu $extensions
core  extension-core-avx2 $avx2 exactmat-extension cpu $extensions
core  charpoly-core      exactmat-charpoly cpu $charpolys
core  charpoly-core-avx2 $avx2 exactmat-charpoly cpu $charpolys
core  poly-linalg-core   exactmat-polynomials cpu $polynomials
core  poly-linalg-avx2   $avx2 exactmat-polynomials cpu $polynomials
core  poly-lines-core    exactmat-polynomials cpu --no-peer $px {{mul,det,solve,reduce}:32:32,kernel:32:16}:{36,4:1028{,c,e}}
core  lattices-core      exactmat-lattices cpu {hermite,smith,hermite+U}:random:400 smith:factors:200
core  poly-batch-core    exactmat-poly-batch cpu
core  drop-in-core       EXACTMAT_DEVICE=cpu drop-in.sh 1
core  drop-in-avx2       EXACTMAT_DEVICE=cpu $avx2 drop-in.sh 1
core  floats-core        exactmat-scaling --sides 1000 --algorithms tiled,auto $machine
core  floats-five-core   exactmat-scaling --sides 1000 --algorithms residue $lanes
core  study-floats-cpu   $study --device cpu ladder bandwidth
core  batch-core-avx512  $batch
core  batch-core-avx2    EXACTMAT_ISA=avx2 $batch
core  batch-core-portable EXACTMAT_ISA=generic $batch
core  formats            exactmat-io
gpu   batch-gpu          exactmat-batch --device gpu --budget 0.1
gpu   poly-gpu           $on_gpu --no-peer --no-phases poly
gpu   cublas             $on_gpu --no-peer --no-phases --gemm cublas resident
gpu   wide-gpu           $on_gpu --no-peer --no-phases Z:12:100000 Z:12:1000000 Z:16:1000000x64
gpu   floats-gpu         exactmat-scaling --device gpu --sides 2000 --algorithms naive,tiled,auto $machine
gpu   floats-five-gpu    exactmat-scaling --device gpu --sides 2000 --algorithms residue $lanes
gpu   classical          exactmat-scaling --device gpu --sides 1024 --algorithms naive,tiled Z:{32,64,128,256}
gpu   winograd-gpu       for l in 0 1; do $above --device gpu --levels \$l --sides 8192 $p; done
gpu   solvers-gpu        exactmat-solvers gpu 4000
gpu   study-gpu          $study --device gpu scaling ladder gemm bandwidth
gpu   sweep-gpu          $sweep --device gpu --no-peer --line-limit 0.05 sweep
gpu   krylov-gpu         exactmat-krylov gpu 2048 64
gpu   study-offload      $study --device offload bandwidth
whole study-jobs         $study jobs
whole resident           $on_gpu resident
whole field-gpu          exactmat-field gpu $p det:{1024,8192} inv:4096 --no-peer det:8192:{half,scattered} rref:20000:half 'Z/(2^127-1)' det:2048 $p --from-host det:8192 rank:100000
whole members-gpu        exactmat-mat-batch gpu $p {det,mul}:10000:100
whole extension-gpu      exactmat-extension gpu --no-peer 'GF(256)' {mul,rref}:8192 'GF(9)' {mul,rref}:8192
whole charpoly-gpu       exactmat-charpoly gpu --no-peer $p charpoly:8192 {charpoly,minpoly}:8192:64 Z/2 charpoly:8192 Z charpoly:1000
whole lattices-gpu       exactmat-lattices gpu {hermite,smith}:random:1000 smith:factors:1000 hermite:tall:1000 hermite+U:random:1000 kernel:wide:1000
whole bits-gpu           exactmat-bits gpu --no-peer mul:32768 rref:131072:half
whole rational-gpu       exactmat-rational --device gpu --no-peer det:1000 solve:1000 small:1000 det:4000:8
whole sparse-cores       exactmat-sparse cpu Z smith:{matching:{9:3,11:4,12:4},chessboard:{6:4,7:5},grid:100:100}
whole sparse-gpu         exactmat-sparse gpu Z smith:matching:12:4
whole poly-linalg-gpu    exactmat-polynomials gpu --no-peer $px approximant:256:128:255 kernel:256:129:256 det:256:256:256 solve:256:256:64 'Z[x]' det:100:100:20
whole bridge             EXACTMAT_DEVICE=gpu exactmat-bridge
whole ragged             EXACTMAT_DEVICE=cpu exactmat-bridge ragged
whole streamed           exactmat-streamed gpu Z 16384 128 8G
whole wide-resident      $on_gpu --no-phases Z:256:16384 Z:32:300000
whole wide-cores         $on_cores --no-phases Z:256:16384 Z:32:300000
whole large-cores-amx    $on_cores --no-phases --no-peer --budget 3 Z:4096:128
whole field-cores-amx    exactmat-field cpu $p lu:4096 mul:4096
whole rational-cores     exactmat-rational --device cpu det:500 solve:500 --no-peer solve:1000
whole solvers-cores      exactmat-solvers cpu 4000
whole files              files.sh
whole ranks              EXACTMAT_DEVICE=cpu EXACTMAT_THREADS=1 mpirun -n 16 exactmat-ranks Z 3001 128 4 1 2 4 8 16
whole shapes-gpu         $on_gpu --no-phases --no-peer --budget 0.1 shapes
whole shapes-cores       $on_cores --no-phases --peer-limit 1 --budget 0.1 shapes
whole poly-batch-gpu     exactmat-poly-batch gpu
END
    for line in $(exactmat-bench --list sweep); do
        echo "core sweep-core-$((++index)) $sweep --device cpu --threads 1 --line-limit 0.3" \
            "--peer-limit 0.3 --peer-runs 2 '$line'"
    done
}

# chosen LANE prints the name and the command of each measurement that was asked for.
chosen() {
    local lane name command pattern
    measurements | while read -r lane name command; do
        for pattern in "${patterns[@]}"; do
            # shellcheck disable=SC2053 # it is a pattern
            [[ $lane == "$1" && ($name == $pattern || $lane == "$pattern") ]] || continue
            echo "$name $command"
            break
        done
    done
}

# measure 'NAME COMMAND' keeps what the command prints, and says how it ended.
# shellcheck disable=SC2317 # xargs calls it
measure() {
    local name=${1%% *} command=${1#* } start=$SECONDS status
    bash -c "$command" < /dev/null > "$output/$name" 2> "$output/$name.log"
    status=$?
    echo "$name: status $status after $((SECONDS - start)) s"
    return "$status"
}
export -f measure

# run LANE AT-ONCE PROCESSORS. In PROCESSORS, $slot tells the commands that run at once apart.
run() {
    chosen "$1" | xargs -r -d '\n' -n 1 -P "$2" --process-slot-var=slot \
        bash -c "taskset -cp $3 \$\$ > /dev/null && measure \"\$0\""
}

processors=$(nproc) failed=0
cores=$((processors > 3 ? processors - 3 : 1))
run gpu 1 "$((cores % processors))-$((processors - 1))" &
# shellcheck disable=SC2016 # each command has its own slot
EXACTMAT_THREADS=1 OPENBLAS_NUM_THREADS=1 run core $cores '$slot' || failed=1
wait $! || failed=1
run whole 1 "0-$((processors - 1))" || failed=1
exit $failed
