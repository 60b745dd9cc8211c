#!/bin/sh
# Tunes examples/kernel.c on two nodes of four GPUs: `sbatch examples/cluster/gpus.sbatch`, from the folder above
# examples/. Each node has a rank for each GPU, and the first has rank 0 too.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=5
#SBATCH --cpus-per-task=2
#SBATCH --gpus-per-node=4
#SBATCH --time=15

# Ranks with cores of their own time at once. All see their node's four GPUs, and whet deals them out.
mpirun -n 9 --map-by slot:PE=2 --bind-to core \
    whet tune examples/kernel.c --set n=4000000 --device opencl --data device --budget 10m -o config.json
