#!/bin/bash
# Runs the job scripts on a private Slurm of one node, on loopback. `make slurm-test` calls it, as root.
set -euo pipefail
GALAXYNET=$(realpath "$(dirname "$0")/../..")
export GALAXYNET SRUN_MPI=${SRUN_MPI:-pmix}
command -v slurmctld >/dev/null || { apt-get update -qq && apt-get install -qq --no-install-recommends slurm-wlm munge libpmix-dev >/dev/null; }

site=$(mktemp -d)
chmod 755 "$site"
cd "$site"
export SLURM_CONF=$site/slurm.conf
finish() {
  local status=$?
  [ $status = 0 ] || tail -n 30 slurm-*.out ./*.log
  scancel --me 2>/dev/null || true
  kill $(jobs -p) 2>/dev/null || true
  wait
  rm -rf "$site"
  exit $status
}
trap finish EXIT

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$site/munge.socket,cred_expire=5
StateSaveLocation=$site/state
SlurmdSpoolDir=$site/spool
SlurmctldPidFile=$site/slurmctld.pid
SlurmdPidFile=$site/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000 Gres=gpu:v100:2
PartitionName=all Nodes=node Default=YES
END
printf 'Name=gpu Type=v100 File=/dev/%s\n' null zero >gres.conf
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$site/munge.key" --socket="$site/munge.socket" --pid-file="$site/munge.pid" --seed-file="$site/munge.seed" 2>munged.log &
sleep 1
slurmctld -D 2>slurmctld.log >&2 &
slurmd -D -N node 2>slurmd.log >&2 &

await() { # for at most three minutes
  for _ in $(seq 180); do "$@" && return; sleep 1; done
  echo "Gave up waiting for: $*" >&2
  return 1
}
job_has() { scontrol show job "$1" | grep -Eq "$2"; }
ends_as() { await job_has "$1" 'JobState=(COMPLETED|FAILED|TIMEOUT)' && job_has "$1" "JobState=$2.*" && job_has "$1" "ExitCode=$3:"; }
submit() { sbatch --parsable --nodes=1 --ntasks-per-node=2 --cpus-per-task=1 "$@"; }
idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
await idle

program=$GALAXYNET/bin/galaxynet
keys=output/galaxynet/mock.param
"$program" mock BoxSize=40 OutputRedshifts=0.1,1 >/dev/null

echo "A job is warned before its time limit, saves, queues again, and resumes"
job=$(submit --time=2 --signal=USR1@110 "$GALAXYNET/jobs/fit-cpu.sbatch" $keys Optimiser=swarm SwarmSteps=1000000 SwarmStop=0 SwarmParticles=10)
await job_has "$job" Restarts=1
await grep -q Resuming "slurm-$job.out"
grep -q "stopped early, at a signal" "slurm-$job.out"
grep -q "2 ranks" "slurm-$job.out"

echo "The stop file ends it without a requeue"
touch output/galaxynet/stop
ends_as "$job" FAILED 76
rm output/galaxynet/fit.checkpoint

echo "A job that is requeued several times gives the bits of one run"
short=("$keys" Optimiser=swarm SwarmSteps=3 TrainEpochs=1)
"$program" fit "${short[@]}" ModelName=whole Device=cpu >/dev/null
job=$(submit --ntasks-per-node=3 "$GALAXYNET/jobs/fit-cpu.sbatch" "${short[@]}" TimeLimit=0)
ends_as "$job" COMPLETED 0
job_has "$job" Restarts=3
cmp output/whole/model.json output/galaxynet/model.json

echo "Bad input fails the job"
ends_as "$(submit "$GALAXYNET/jobs/fit-cpu.sbatch" $keys SMFfileName=absent)" FAILED 1

echo "Tasks that MPI does not connect are refused"
job=$(SRUN_MPI=none submit "$GALAXYNET/jobs/fit-cpu.sbatch" $keys)
await job_has "$job" JobState=FAILED
grep -Eq "srun --mpi=|PMI" "slurm-$job.out"

echo "A box is populated once, and measured in two goes"
job=$(submit "$GALAXYNET/jobs/hugemdpl.sbatch" $keys ClusterMassBins=10,11 TimeLimit=0)
ends_as "$job" COMPLETED 0
job_has "$job" Restarts=1
grep -q '^wp,1,10,11,passive' output/galaxynet/cluster.csv

echo "Stopped and submitted again, it goes on with the same galaxies"
touch output/galaxynet/stop
ends_as "$(submit "$GALAXYNET/jobs/hugemdpl.sbatch" $keys ClusterMassBins=10,11)" FAILED 76
ends_as "$(submit "$GALAXYNET/jobs/hugemdpl.sbatch" $keys ClusterMassBins=10,11)" COMPLETED 0
grep -q '"resumed_from_sample": 1' output/galaxynet/cluster.json

echo "A shell that srun started runs one command after another"
for mpi in "$SRUN_MPI" pmi2 none; do
  srun --mpi="$mpi" --ntasks=1 bash -ec 'for _ in 1 2; do "$0" mock BoxSize=10 ModelName=shell; done' "$program" >/dev/null
done

if [ -e "$GALAXYNET/.tools/emulator/libcuda.so.1" ]; then
  echo "The V100 script runs, on the emulator of 'make test-cuda'"
  job=$(LD_LIBRARY_PATH=$GALAXYNET/.tools/emulator:${LD_LIBRARY_PATH:-} submit "$GALAXYNET/jobs/fit-v100.sbatch" "${short[@]}" SwarmParticles=4 TrainThinning=100)
  ends_as "$job" COMPLETED 0
  grep -q "Rank 1 uses emulator" "slurm-$job.out"
fi
echo "All passed"
