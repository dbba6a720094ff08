#!/bin/bash
# Fits the observations on CPUs. Five minutes before its time ends, the job saves its state and queues again.
#   sbatch jobs/fit-cpu.sbatch PARAMETER_FILE [Key=Value ...]

# Your site's settings. Add --partition and --account if it needs them.
#SBATCH --job-name=galaxynet-fit
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=2
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
GALAXYNET=${GALAXYNET:-$SLURM_SUBMIT_DIR}  # the folder with bin/ and jobs/
SRUN_MPI=${SRUN_MPI:-pmix}                  # pmi2 for MPICH; see `srun --mpi=list`
# module load gcc openmpi hdf5

source "$GALAXYNET/jobs/common.sh" || exit
run fit "$@" Device=cpu
