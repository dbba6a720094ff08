#!/bin/bash
# Populates a large box with a fitted model, and measures its clustering. It queues again as fit-cpu does.
#   sbatch jobs/hugemdpl.sbatch PARAMETER_FILE [Key=Value ...]

# Your site's settings. Add --partition and --account if it needs them.
#SBATCH --job-name=galaxynet-hugemdpl
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
GALAXYNET=${GALAXYNET:-$SLURM_SUBMIT_DIR}  # the folder with bin/ and jobs/
SRUN_MPI=${SRUN_MPI:-pmix}                  # pmi2 for MPICH; see `srun --mpi=list`
# module load gcc openmpi hdf5

source "$GALAXYNET/jobs/common.sh" || exit
# A job that has queued again has its galaxies already. A new job makes them anew, as the model or the haloes may
# have changed; if they come out the same, cluster resumes from its checkpoint.
mark=populated-$SLURM_JOB_ID
if [ ! -e "$mark" ]; then
  run populate "$@"
  touch "$mark"
fi
# Without the haloes, cluster can only take those galaxies, and never the haloes' own labels.
keys=()
for key; do [[ ${key,,} =~ ^(halofiles|treefilename)= ]] || keys+=("$key"); done
run cluster "${keys[@]}" HaloFiles= TreefileName=
rm "$mark"
