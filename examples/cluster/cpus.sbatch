#!/bin/sh
# Tunes examples/kernel.c for whole nodes: `sbatch examples/cluster/cpus.sbatch`, from the folder above examples/.
# Rank 0 has the first node to itself, and the other eight time. If the job is cut short, submit it again to resume.
#SBATCH --nodes=9
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=15

# Unbound, each rank has all of its node's cores, and the entry is for that many threads.
mpirun --map-by ppr:1:node --bind-to none \
    whet tune examples/kernel.c --set n=4000000 --device cpu --budget 10m -o config.json
