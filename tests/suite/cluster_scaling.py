"""Measures what MPI ranks gain and lose against one process, on recorded spaces whose trials sleep for their cost."""

from __future__ import annotations

import argparse
import gzip
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

LEAST_GAIN = 12
MOST_LOSS = 0.03
COSTS = ("compile_time", "verification_time", "benchmark_time")

# All ranks are on this host, and mostly asleep.
MPIRUN = ["mpirun", "--host", "localhost", "--oversubscribe", "--bind-to", "none"]
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}


def mean_cost(path: Path) -> float:
    """In seconds."""
    entries = json.loads(gzip.decompress(path.read_bytes()))["cache"].values()
    return fmean(sum(entry.get(part, 0) for part in COSTS) for entry in entries) / 1e3


def replay(command: list[str]) -> tuple[float, float]:
    """Trials a second, and the share of the optimum."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | MPI_SETTINGS).stdout
    result = json.loads(output)
    return result["trials_per_second"], result["best"]["share_of_optimum"]


def means(results: list[tuple[float, float]]) -> tuple[float, float]:
    """The runs make equally many trials, so their rates add up as times."""
    return 1 / fmean(1 / rate for rate, _ in results), fmean(share for _, share in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", nargs="+", type=Path, help="Kernel Tuner caches, gzipped")
    parser.add_argument("--whet", default="build/whet")
    parser.add_argument("--ranks", type=int, default=16)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--trial-seconds", type=float, default=0.3, help="what a space's mean cost is scaled to")
    options = parser.parse_args()

    commands = {}
    for path in options.spaces:
        scale = options.trial_seconds / mean_cost(path)
        common = [options.whet, "replay", str(path), "--evaluations", "200", "--sleep", str(scale), "--json"]
        commands[path] = [[*common, "--seed", str(seed)] for seed in range(options.seeds)]

    print(f"{'':36} trials a second, and the share of the optimum at 200, on 1 and {options.ranks} ranks")
    gains, losses = [], []
    with ThreadPoolExecutor(max_workers=8) as pool:  # the single runs sleep side by side
        alone = {path: [pool.submit(replay, command) for command in commands[path]] for path in commands}
        launch = [*MPIRUN, "-n", str(options.ranks)]
        together = {path: [replay(launch + command) for command in commands[path]] for path in commands}
        for path in commands:
            rate, share = means([run.result() for run in alone[path]])
            joint_rate, joint_share = means(together[path])
            gains.append(joint_rate / rate)
            losses.append(share - joint_share)
            print(f"{path.name:36} {rate:6.2f} {joint_rate:6.1f} {gains[-1]:5.1f}x    {share:.3f} {joint_share:.3f}")
    print(f"mean: {fmean(gains):.1f} times the trials a second, and {fmean(losses):.3f} of the optimum lost")
    return options.ranks == 16 and (fmean(gains) < LEAST_GAIN or fmean(losses) > MOST_LOSS)


if __name__ == "__main__":
    sys.exit(main())
