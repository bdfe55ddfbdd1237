"""Measures what a node, a rank, a message and a byte cost in the test cluster, and projects a large launch from that."""
import math
import os
import statistics
import subprocess
import time

from measuring import JAVA, LIMIT, QUIET, RUN, SUBMIT, cluster, compiled, dvm, markdown, race, side_by_side

NODES = 10_000
RANKS_PER_NODE = 64
BYTES_PER_RANK = 256
NETWORK_BYTES_PER_SECOND = 100e9 / 8


def cpu_seconds(command):
    _, _, usage = os.wait4(subprocess.Popen(LIMIT + command, **QUIET).pid, 0)
    return usage.ru_utime + usage.ru_stime


def head_seconds(pid, command):
    """Returns the CPU time that a DVM's head spends on a command."""
    def once():
        clock = ~pid << 3 | 2  # As clock_getcpuclockid makes it.
        began = time.clock_gettime(clock)
        subprocess.run(LIMIT + command, check=True, **QUIET)
        return time.clock_gettime(clock) - began

    return statistics.median([once() for _ in range(10)][5:])


def measure():
    """Returns the costs, in seconds. Each is the difference between two runs."""
    fence = compiled("fence.c")
    with cluster() as head:
        def on(hosts):
            return head + RUN + ["--host", hosts, "true"]

        remote, local = race(on("n1"), on("head"), 7)
        four, one = side_by_side(lambda: cpu_seconds(on("n1,n2,n3,n4")), lambda: cpu_seconds(on("n1")), 7)
        with dvm("--host", "n1:1000,n2:1000", on=head) as pid:
            def job(*words):
                return head_seconds(pid, head + SUBMIT + ["--map-by", "node", "--bind-to", "none", "-n", *words])

            rank = (job("2000", "true") - job("2", "true")) / 1998
            # The head has no ranks here. It takes in and sends out each of a fence's two messages, which carry three shares.
            idle = job("2", fence, "20", "0")
            message = (job("2", fence, "5020", "0") - idle) / 5000 / 4
            byte = (job("2", fence, "20", "500") - idle) / (20 * 500_000) / 6
    return {"head": local / 1000, "daemon": (remote - local) / 1000, "child": (four - one) / 3, "rank": rank, "message": message, "byte": byte}


def launch_seconds(radix, cost):
    """Returns the time until all daemons are up, level by level, and the head's time for the ranks."""
    levels = math.ceil(math.log(NODES, radix))
    return cost["head"] + levels * (cost["daemon"] + radix * cost["child"]), NODES * RANKS_PER_NODE * cost["rank"]


def simulated(algorithm, routed, nodes, share, cost):
    """Returns a fence's seconds, the head's busy seconds and those of the busiest other daemon."""
    words = [algorithm, routed, nodes, share, cost["message"], max(cost["byte"], 1 / NETWORK_BYTES_PER_SECOND)]
    return list(map(float, subprocess.check_output(JAVA + ["-Xmx4g", "io.orrery.benchmarks.FenceModel", *map(str, words)]).split()))


def tables():
    cost = measure()
    costs = markdown(["Measured cost", "Time"], [
        ["Starting and ending the head", f"{cost['head'] * 1e3:.0f} ms"],
        ["A daemon, from its `ssh` until it has ended", f"{cost['daemon'] * 1e3:.0f} ms"],
        ["A child, in its parent's CPU, `ssh` included", f"{cost['child'] * 1e3:.0f} ms"],
        ["A rank on another node, in the head's CPU", f"{cost['rank'] * 1e6:.1f} µs"],
        ["Sending or receiving a message", f"{cost['message'] * 1e6:.1f} µs"],
        ["Sending or receiving a byte", f"{cost['byte'] * 1e9:.2f} ns"]])
    launches, fences = [], []
    for radix in [8, 64]:
        daemons, ranks = launch_seconds(radix, cost)
        launches.append([f"Radix {radix}", daemons, ranks, daemons + ranks])
    for algorithm, nodes in [("direct", NODES), ("brks", NODES), ("rcd", 2 ** int(math.log2(NODES)))]:
        for routed, tree in [(8, "radix 8"), (64, "radix 64"), ("binomial", "binomial")]:
            empty, _, _ = simulated(algorithm, routed, nodes, 16, cost)
            fences.append([f"`{algorithm}`, {nodes:,} nodes, {tree}", empty, *simulated(algorithm, routed, nodes, RANKS_PER_NODE * BYTES_PER_RANK, cost)])
    return "\n".join([costs, markdown(["Projected launch", "Daemons, s", "Ranks, s", "Total, s"], launches),
                      markdown(["Projected fence", "Without data, s", "With data, s", "Of that, the head is busy", "The busiest other daemon"], fences)])
