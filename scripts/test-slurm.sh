#!/usr/bin/env bash
# Tests slurm-array.sh against a real one-node Slurm on loopback.
#
#   scripts/test-slurm.sh BINARY
#
# The task that has the array's own id gets the warning of the time limit, and must requeue itself
# and not its sibling. Then the sibling is requeued in the middle of its work. The merge must have the
# digits of an unbroken run. This needs root, python3 and Debian's slurmctld, slurmd, slurm-client
# and munge.
set -euo pipefail

MAGICOUNT=$(realpath "${1:?give the magicount binary}")
array_script=$(realpath "$(dirname "$0")/slurm-array.sh")
scratch=$(mktemp -d)
export MAGICOUNT SLURM_CONF=$scratch/slurm.conf PATH=$PATH:/usr/sbin
cd "$scratch"

daemons=()
finish() {
    local status=$?
    ((status == 0)) || tail -n 20 ./*.log ./*.out || true
    scancel --user=root 2>/dev/null || true
    # Asked to stop while it has a job, slurmd waits for ever for the daemons that have gone.
    kill -KILL "${daemons[@]}" 2>/dev/null || true
    wait 2>/dev/null
    rm -rf "$scratch"
    exit "$status"
}
trap finish EXIT

await() {
    for _ in {1..900}; do
        "$@" && return
        sleep 0.1
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

start_slurm() {
    local host
    host=$(hostname -s)
    chmod 755 .
    mkdir state spool
    printf '%s\n' \
        ClusterName=magicount SlurmUser=root MailProg=/bin/true KillWait=5 \
        "SlurmctldHost=$host(127.0.0.1)" SlurmctldPort=26817 SlurmdPort=26818 \
        CommunicationParameters=NoCtldInAnyAddr,NoInAddrAny \
        AuthType=auth/munge "AuthInfo=socket=$scratch/munge.socket,cred_expire=5" \
        "StateSaveLocation=$scratch/state" "SlurmdSpoolDir=$scratch/spool" \
        "SlurmctldPidFile=$scratch/controller.pid" "SlurmdPidFile=$scratch/node.pid" \
        ProctrackType=proctrack/linuxproc TaskPlugin=task/none \
        SelectType=select/cons_tres SelectTypeParameters=CR_CPU SlurmdParameters=config_overrides \
        SchedulerParameters=batch_sched_delay=0,sched_interval=1 \
        "NodeName=$host NodeAddr=127.0.0.1 CPUs=2" "PartitionName=all Nodes=$host Default=YES" \
        >"$SLURM_CONF"
    mungekey --create --keyfile munge.key
    munged --foreground --force --socket "$scratch/munge.socket" --key-file "$scratch/munge.key" \
        --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" &>munge.log &
    daemons+=($!)
    await test -S munge.socket
    slurmctld -D -c &>controller.log &
    daemons+=($!)
    slurmd -D &>node.log &
    daemons+=($!)
    await node_is_idle
}

node_is_idle() { [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue -h) ]]; }
has_restarted() { [[ $(scontrol show job "$1") == *Restarts=[1-9]* ]]; }
both_have_started() { [[ $("$MAGICOUNT" report run --csv 2>/dev/null | wc -l) == 5 ]]; }
has_tasks() {
    [[ $("$MAGICOUNT" status "$1" --json 2>/dev/null | python3 -c 'import json, sys
print(*(task["state"] for task in json.load(sys.stdin)["runs"][0]["tasks"]))' 2>/dev/null) == "$2" ]]
}
digits() {
    python3 -c 'import json, sys
result = json.load(sys.stdin)
result = result.get("results", [result])[0]
print(result["estimate"], result["variance"], result["seeds"])'
}

start_slurm
job=(--order 7 --trials 20000)
id=$(SEEDS_PER_TASK=2 sbatch --parsable --array=0-1 -c 1 "$array_script" run 1000 "${job[@]}" --trials-out hits.csv)
await both_have_started
# The last task to start keeps the array's id. Its sibling is held still, so that it cannot finish.
scontrol --oneliner show job "${id}_1" | grep -q "^JobId=$id "
sibling=$(pgrep --full -- "^$MAGICOUNT estimate --run run --seeds 1000..1001")
kill -STOP "$sibling"
scancel --batch --signal=USR1 "${id}_1"
await has_restarted "${id}_1"
if has_restarted "${id}_0"; then
    echo "task 1 requeued its sibling too" >&2
    exit 1
fi
kill -CONT "$sibling"
scontrol requeue "${id}_0"
await queue_is_empty

for task in 0 1; do
    grep -q 'stopped by *a signal' "slurm-${id}_$task.out"
    grep -q 'stopped by *trials' "slurm-${id}_$task.out"
done

[[ $(cat hits-1000.csv hits-1002.csv | sort -u | wc -l) == 80001 && $(cat hits-*.csv | wc -l) == 80002 ]]

for time in 1h 10m 481 00:08:30 0-1; do
    sbatch --quiet --array=0 --time=10 --output="long-$time.out" "$array_script" other 1 --time "$time"
done
sbatch --quiet --array=0 --time=10 --output=bare.out "$array_script" other 1 --time=1
await queue_is_empty
[[ $(grep -l 'can never be reached' long-*.out | wc -l) == 5 ]]
grep -q 'has no unit' bare.out
grep -q 'stopped by *time' bare.out
# It was submitted without -c, and this Slurm does not pin its tasks.
grep -q 'ran on *1 thread' bare.out

# A count of three shards in two arrays. One shard is requeued in the middle of its work.
id=$(sbatch --parsable --array=0-1 -c 1 "$array_script" counted count 3 --order 5 --simd scalar)
FIRST_SHARD=2 sbatch --quiet --array=0 -c 1 "$array_script" counted count 3 --order 5 --simd scalar
await has_tasks counted 'running running'
scontrol requeue "${id}_0"
await queue_is_empty
grep -q 'stopped by *a signal' "slurm-${id}_0.out"
"$MAGICOUNT" report counted | grep -q '275305224, exactly'

# Of two tasks one is killed. It must be the only one that `status` lists, until it is submitted again.
id=$(sbatch --parsable --array=0-1 -c 1 "$array_script" watched 1 --order 7 --trials 1e15)
await has_tasks watched 'running running'
pkill -KILL --full -- "^$MAGICOUNT estimate --run watched --seeds 2..2"
await has_tasks watched 'running silent'
"$MAGICOUNT" status watched >status.out && exit 1
grep -q "silent .* ${id}_1 " status.out
grep -q -- '--array=1$' status.out
sbatch --quiet --array=1 -c 1 "$array_script" watched 1 --order 7 --trials 1e15
await has_tasks watched 'running running'
scancel --user=root
await has_tasks watched 'stopped stopped'

# A task whose program outlives its job, as on a node that is cut off, must not hold up its own requeue.
cat >stand-in <<END
#!/bin/sh
[ -n "\$SLURM_RESTART_COUNT" ] || exec sleep 600
exec "$MAGICOUNT" "\$@"
END
chmod +x stand-in
id=$(MAGICOUNT=$PWD/stand-in sbatch --parsable --array=0 -c 1 "$array_script" lingering 1 --order 5 --trials 500)
await pgrep --full '^sleep 600' >/dev/null
SLURM_ARRAY_JOB_ID=$id SLURM_ARRAY_TASK_ID=0 "$MAGICOUNT" estimate --order 5 --seed 1 --time 1h --threads 1 \
    --run lingering &>lingering.out &
daemons+=($!)
await has_tasks lingering running
scontrol requeue "${id}_0"
await queue_is_empty
grep -q 'stopped by *trials' "slurm-${id}_0.out"

merged=$("$MAGICOUNT" report run --json | digits)
unbroken=$("$MAGICOUNT" estimate "${job[@]}" --seeds 1000..1003 --json --quiet | digits)
[[ $merged == "$unbroken" ]]
echo "Slurm: both tasks were requeued, the merge equals an unbroken run, a count in shards is right, and a killed task was noticed."
