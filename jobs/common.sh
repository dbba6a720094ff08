# What the job scripts share. They set GALAXYNET and SRUN_MPI first.

# run COMMAND [PARAMETER_FILE] [Key=Value ...] runs GalaxyNet on all tasks. If it stops early, the job is
# put back in the queue, and resumes from its checkpoint. Unless it is done, the job ends here.
run() {
  local status=0
  srun --mpi="$SRUN_MPI" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --kill-on-bad-exit=1 "$GALAXYNET/bin/galaxynet" "$@" || status=$?
  case $status in
    0) return ;;
    75) echo "Out of time: job $SLURM_JOB_ID goes back in the queue."; scontrol requeue "$SLURM_JOB_ID"; sleep 600 ;;
    76) echo "Stopped as you asked. Submit the job again to resume." ;;
    *) echo "galaxynet $1 failed with status $status." >&2 ;;
  esac
  exit $status
}
