"""`hostname` on many test hosts, beside the peers and the projection's model.

The times are taken on the cluster's head, where this file runs as `hosts.py over_ssh|under_slurm` and prints them as JSON.
"""
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import launch_model
from measuring import ORRERY, QUIET, Row, cluster

COUNT = int(os.environ.get("BENCHMARK_HOSTS", "64"))
NAMES = [f"n{number}" for number in range(1, COUNT + 1)]
RADIX = 64
# All JVMs start at once on the same cores, so the first may be slow to report.
OURS = ORRERY + ["run", "--bind-to", "none", "--mca", "orte_heartbeat_timeout", "120"]
HYDRA = ["mpiexec.hydra", "-n", str(COUNT)]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--bind-to", "none"]
OUR_LIMIT, PEER_LIMIT = 150, 20


def millis(launcher, limit):
    """Returns None, and says why, unless each host has printed its name in time."""
    with open("names", "w") as names, open("errors", "w") as errors:
        began = time.perf_counter()
        status = subprocess.call(["timeout", "-k", "2", str(limit), *launcher, "hostname"], stdin=QUIET["stdin"], stdout=names, stderr=errors)
        elapsed = 1000 * (time.perf_counter() - began)
    if status == 0 and sorted(Path("names").read_text().split()) == sorted(NAMES):
        return elapsed
    print(f"{' '.join(launcher)[:200]} failed with status {status}:\n{Path('errors').read_text()[:1000]}", file=sys.stderr)
    return None


def medians(launchers, rounds, seconds, limit=PEER_LIMIT, uncounted=0):
    """Runs them in turns, for fewer rounds if the seconds are over. A run that fails is left out."""
    times, end = {name: [] for name in launchers}, time.monotonic() + seconds
    for _ in range(uncounted + rounds):
        for name, launcher in launchers.items():
            if elapsed := millis(launcher, limit):
                times[name].append(elapsed)
        if time.monotonic() > end:
            break
    return {name: statistics.median(found[uncounted:] or found) for name, found in times.items() if found}


def over_ssh():
    hosts = ",".join(NAMES)
    peers = medians({"Hydra": HYDRA + ["-hosts", hosts], "Open MPI": MPIRUN + ["--host", hosts]}, 3, 15)
    return peers | medians({"cold": OURS + ["--host", hosts]}, 3, 15, OUR_LIMIT)


def under_slurm():
    kept = ["env", "ORRERY_KEEP_WARM=60"] + OURS
    peers = medians({"Hydra": HYDRA, "Open MPI": MPIRUN}, 3, 10)
    first = medians({"first": kept}, 1, 0, OUR_LIMIT)
    return peers | first | medians({"warm": kept, "`srun`": ["srun"]}, 15, 25, uncounted=2)


def rows():
    def times(wrapper, part):
        return json.loads(subprocess.check_output(wrapper + [sys.executable, "-B", __file__, part], stdin=subprocess.DEVNULL))

    scale = launch_model.measure_scale(COUNT, 1)
    with cluster(COUNT) as head:
        cost = launch_model.measure_costs(head, 3)
        ssh = times(head, "over_ssh")
        # The last run-time is killed with the cluster, so its files go where they are removed.
        slurm = times(head + ["env", f"TMPDIR={os.getcwd()}", "salloc", "-Q", f"-N{COUNT}"], "under_slurm")
    ssh["the model"] = 1000 * sum(launch_model.launch(cost, scale, COUNT, RADIX, len(os.sched_getaffinity(0)), shared=True))
    for measure, found, ours, peers in [("Cold, over ssh", ssh, "cold", ["Hydra", "Open MPI", "the model"]),
                                        ("The first run under Slurm", slurm, "first", ["`srun`"]),
                                        ("Kept warm under Slurm", slurm, "warm", ["`srun`", "Hydra", "Open MPI"])]:
        for peer in peers:
            if ours in found and peer in found:
                yield Row(f"{measure}, {COUNT} hosts, ms", peer, found[ours], found[peer], 0.25 if (ours, peer) == ("warm", "`srun`") else None)


if __name__ == "__main__":
    print(json.dumps({"over_ssh": over_ssh, "under_slurm": under_slurm}[sys.argv[1]]()))
