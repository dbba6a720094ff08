#!/bin/bash
# Fits the observations on V100s, one for each task. It needs `make build-cuda`, and queues again as fit-cpu does.
#   sbatch jobs/fit-v100.sbatch PARAMETER_FILE [Key=Value ...]

# Your site's settings. Add --partition and --account if it needs them.
#SBATCH --job-name=galaxynet-fit
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-task=v100:1
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
GALAXYNET=${GALAXYNET:-$SLURM_SUBMIT_DIR}  # the folder with bin/ and jobs/
SRUN_MPI=${SRUN_MPI:-pmix}                  # pmi2 for MPICH; see `srun --mpi=list`
# module load gcc openmpi hdf5

source "$GALAXYNET/jobs/common.sh" || exit
run fit "$@" Device=cuda
