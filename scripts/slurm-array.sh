#!/usr/bin/env bash
# A Slurm job array in which each task runs its own seeds into one shared run directory.
#
#   sbatch --array=0-99 --cpus-per-task=8 --time=12:00:00 \
#       scripts/slurm-array.sh DIR BASE --order 7 --trials 1e10
#   magicount report DIR
#
# Task t runs seed BASE + t. You must choose BASE, because two people who use the same seeds do the
# same work twice. The flags after it go to `magicount estimate`, and must include a stop.
#
# For an exact count in N shards, write `count N` in place of BASE. Task t counts shard t, the flags go
# to `magicount count`, and no stop is needed:
#
#   sbatch --array=0-7 scripts/slurm-array.sh DIR count 8 --order 5
#
# Slurm's default limit on an array is 1,000 tasks. With FIRST_SHARD=f, task t counts shard f + t, so
# that several arrays can share a count. This loop runs 100,000 shards, one array after another:
#
#   for first in $(seq 0 1000 99000); do
#       FIRST_SHARD=$first sbatch --wait --array=0-999 scripts/slurm-array.sh DIR count 100000 --order 6
#   done
#
# A task that is requeued, or submitted again, goes on from its saved work. Shortly before its time
# limit a task saves and requeues itself, so a job may need many times that limit. A `--time` after
# BASE is the time of one start, so it must end two minutes before the limit, and such a task does not
# requeue itself.
#
# With `--trials-out hits.csv`, each task writes hits-S.csv, where S is its first seed.
#
# MAGICOUNT names the binary, if it is not on the PATH. With SEEDS_PER_TASK=k, task t runs the k
# seeds from BASE + k·t on.
#
#SBATCH --job-name=magicount
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -uo pipefail

refuse() {
    echo "slurm-array.sh: $1" >&2
    echo "usage: sbatch --array=0-99 slurm-array.sh DIR BASE [FLAG]... --trials T" >&2
    echo "   or: sbatch --array=0-99 slurm-array.sh DIR count 100 [FLAG]..." >&2
    exit 2
}

(($# >= 2)) || refuse "give the run directory and the first seed"
directory=$1 base=$2 count=${SEEDS_PER_TASK:-1}
shift 2
[[ -n ${SLURM_ARRAY_TASK_ID:-} ]] || refuse "submit this as a job array"
if [[ $base == count ]]; then
    [[ ${1:-} =~ ^[1-9][0-9]{0,8}$ ]] || refuse "give the number of shards after the word count"
    [[ ${FIRST_SHARD:=0} =~ ^[0-9]{1,9}$ ]] || refuse "FIRST_SHARD must be a whole number of up to 9 digits"
    work=(count --shard "$((10#$FIRST_SHARD + SLURM_ARRAY_TASK_ID))/$1")
    shift
else
    # The shell's arithmetic is signed 64-bit.
    [[ $base =~ ^[0-9]{1,18}$ ]] || refuse "BASE, the first seed, must be a whole number of up to 18 digits"
    [[ $count =~ ^[1-9][0-9]{0,4}$ ]] || refuse "SEEDS_PER_TASK must be from 1 to 99999"
    [[ " $* " =~ \ --(trials|precision|time)[\ =] ]] || refuse "give a stop: --trials, --precision or --time"
    first=$((10#$base + count * SLURM_ARRAY_TASK_ID))
    work=(estimate --seeds "$first..$((first + count - 1))")
fi
task=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

# Prints a time in seconds: a bare number, Slurm's notation, or numbers with units such as 1h30m.
seconds_in() {
    awk -v text="$1" 'BEGIN {
        text = tolower(text)
        if (text ~ /^[0-9.]+(e[-+]?[0-9]+)?$/) { printf "%.0f", text; exit }
        if (text ~ /^[-0-9:]+$/) {
            fields = split(text, field, /[-:]/)
            split(text ~ /-/ ? "86400 3600 60 1" : fields == 3 ? "3600 60 1" : "60 1", size, " ")
            for (i = 1; i <= fields; i++) total += field[i] * size[i]
        } else while (match(text, /[0-9.]+ *[a-z]+/)) {
            unit = part = substr(text, RSTART, RLENGTH)
            text = substr(text, RSTART + RLENGTH)
            sub(/^[0-9. ]+/, "", unit)
            total += part * (unit ~ /^(ms|mil|us|ns|na)/ ? 0 : unit ~ /^mo/ ? 2630016 : \
                unit ~ /^y/ ? 31557600 : unit ~ /^w/ ? 604800 : unit ~ /^d/ ? 86400 : \
                unit ~ /^h/ ? 3600 : unit ~ /^m/ ? 60 : 1)
        }
        printf "%.0f", total
    }'
}

# A file of hits has one writer, so hits.csv becomes hits-5000.csv for the task whose first seed is 5000.
own_file() {
    if [[ $1 == *.csv ]]; then echo "${1%.csv}-${first:-}.csv"; else echo "$1-${first:-}"; fi
}

own_time='' previous=''
for argument in "$@"; do
    [[ $previous != --time ]] || own_time=$argument
    [[ $argument != --time=* ]] || own_time=${argument#--time=}
    if [[ ($previous == --trials-out || $argument == --trials-out=*) && ${argument#--trials-out=} != /dev/* ]]; then
        work+=("$(own_file "$argument")")
    else
        work+=("$argument")
    fi
    previous=$argument
done
if [[ $own_time =~ ^[0-9.]+$ ]]; then
    echo "slurm-array.sh: warning: --time $own_time has no unit, which means seconds to magicount" \
        "and minutes to sbatch: write ${own_time}s or ${own_time}m" >&2
fi
if [[ -n $own_time ]]; then
    # The warning signal is due a minute before the limit, and Slurm may send it a minute early.
    limit=$(squeue --noheader --jobs "$task" --format %l)
    if [[ $limit == [0-9]* ]] && (($(seconds_in "$own_time") + 120 > $(seconds_in "$limit"))); then
        refuse "--time $own_time can never be reached, since it must end two minutes before the job's limit of $limit: shorten it, or stop by --trials or --precision"
    fi
fi

# Slurm signals this shell, which passes the signal on. USR1 is the warning of the time limit.
child='' is_stopped='' is_near_limit=''
pass_on() {
    is_stopped=yes
    [[ -z $child ]] || kill -TERM "$child" 2>/dev/null
}
trap pass_on TERM INT HUP
trap 'is_near_limit=yes; pass_on' USR1

"${MAGICOUNT:-magicount}" "${work[0]}" --run "$directory" "${work[@]:1}" &
child=$!
[[ -z $is_stopped ]] || pass_on

# A trapped signal ends `wait` early, so wait until the program itself is gone.
while kill -0 "$child" 2>/dev/null; do wait "$child"; done
wait "$child"
status=$?

# In one task SLURM_JOB_ID is the id of the whole array, so it will not do as the task's name.
if [[ -n $is_near_limit && -z $own_time ]] && ((status != 0 && status != 2)); then
    scontrol requeue "$task"
fi
exit "$status"
