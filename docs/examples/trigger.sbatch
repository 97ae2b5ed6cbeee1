#!/bin/bash
# Runs `hadrix trigger` with this script's arguments, on one rank for each GPU.
#SBATCH --job-name=hadrix
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=16
#SBATCH --time=02:00:00
# A minute before the limit, let the ranks stop in order.
#SBATCH --signal=TERM@60

# Some releases of Slurm do not pass --cpus-per-task on to srun.
srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" hadrix trigger --device cuda "$@"
