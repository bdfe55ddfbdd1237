"""Measures what a node, a rank, a message and a byte cost, and projects a large launch and its fences from that."""
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import launch_model
from measuring import JAVA, LIMIT, QUIET, SUBMIT, cluster, compiled, dvm, markdown

NODES = 10_000
RANKS_PER_NODE = 64
BYTES_PER_RANK = 256
NETWORK_BYTES_PER_SECOND = 100e9 / 8
DEFAULT_RADIX = 10
FENCES = [("direct", NODES), ("brks", NODES), ("rcd", 1 << NODES.bit_length() - 1)]


def head_seconds(pid, command):
    """Returns the CPU time that a DVM's head spends on a command."""
    def once():
        clock = ~pid << 3 | 2  # As clock_getcpuclockid makes it.
        began = time.clock_gettime(clock)
        subprocess.run(LIMIT + command, check=True, **QUIET)
        return time.clock_gettime(clock) - began

    return statistics.median([once() for _ in range(5)][2:])


def measure_traffic(head):
    """Returns the seconds that sending or receiving a message takes, and those for a byte."""
    fence = compiled("fence.c")
    with dvm("--host", "n1,n2", on=head) as pid:
        def job(rounds, puts):
            return head_seconds(pid, head + SUBMIT + ["--bind-to", "none", fence, str(rounds), str(puts)])

        # The head has no ranks here. It takes in and sends out each message of a fence: two without data, and three shares with it.
        many, full, idle = job(2020, 0), job(20, 500), job(20, 0)
    return (many - idle) / 2000 / 4, (full - idle) / (20 * 500_000) / 6


def fence_row(algorithm, nodes, message, byte, link):
    words = [algorithm, DEFAULT_RADIX, nodes, RANKS_PER_NODE * BYTES_PER_RANK, message, max(byte, 1 / NETWORK_BYTES_PER_SECOND), link]
    printed = subprocess.check_output(JAVA + ["-Xms4g", "-Xmn3g", "-XX:+UseSerialGC", "io.orrery.benchmarks.FenceModel", *map(str, words)])
    return [f"`{algorithm}`, {nodes:,} nodes", *map(float, printed.split())]


def tables():
    with cluster() as head:
        cost = launch_model.measure_costs(head, 9)
        message, byte = measure_traffic(head)
    scale = launch_model.measure_scale(NODES, RANKS_PER_NODE)
    costs = [[name, f"{seconds * 1e3:.3g} ms" if seconds < 0.1 else f"{seconds * 1e3:,.0f} ms"] for name, seconds in [
        ("Starting and ending the head", cost.head),
        ("A daemon, from its `ssh` until it has ended", cost.daemon),
        ("Each further level of the tree", cost.level),
        ("A child, in its parent's CPU", cost.child),
        ("Its `ssh`, in CPU", cost.ssh),
        ("Reading the list of all hosts", scale.ticket_in),
        ("Writing it for a child", scale.ticket_out),
        ("Taking all nodes' reports off the head's links", scale.reports),
        ("Placing, starting and ending all ranks, in the head's CPU", scale.job),
        ("One end of a new link", scale.link)]]
    costs += [["Sending or receiving a fence's message", f"{message * 1e6:.1f} µs"], ["Sending or receiving a byte", f"{byte * 1e9:.2f} ns"]]
    launches = []
    for radix in [DEFAULT_RADIX, 22, 64]:
        launch = launch_model.launch(cost, scale, NODES, radix, RANKS_PER_NODE)
        name = f"Radix {radix}" + (", the default" if radix == DEFAULT_RADIX else "")
        launches.append([name, len(launch_model.widths(NODES, radix)), *launch, sum(launch)])
    with ThreadPoolExecutor(2) as pool:
        fences = list(pool.map(lambda fence: fence_row(*fence, message, byte, scale.link), FENCES))
    return "\n".join([markdown(["Measured cost", "Time"], costs),
                      markdown(["Projected launch", "Levels", "Daemons, s", "The job, s", "Total, s"], launches),
                      markdown(["Projected fence", "A job's first, without data, s", "The next, with data, s", "Of that, the busiest daemon"], fences)])
