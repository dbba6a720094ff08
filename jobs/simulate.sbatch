#!/bin/bash
# Makes the table of simulations for infer. It queues again as fit-cpu does.
#   sbatch jobs/simulate.sbatch PARAMETER_FILE [Key=Value ...]

# Your site's settings. Add --partition and --account if it needs them. A task holds one halo box, which its threads share.
#SBATCH --job-name=galaxynet-simulate
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
GALAXYNET=${GALAXYNET:-$SLURM_SUBMIT_DIR}  # the folder with bin/ and jobs/
SRUN_MPI=${SRUN_MPI:-pmix}                  # pmi2 for MPICH; see `srun --mpi=list`
# module load gcc openmpi hdf5 qhull

source "$GALAXYNET/jobs/common.sh" || exit
run simulate "$@"
