"""A model of a cold run over ssh, and its costs as measured on four test hosts."""
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from measuring import JAVA, LIMIT, QUIET, RUN

# The options of libexec/java-options that bear on CPU time.
DAEMON_JAVA = JAVA + ["-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1", "-XX:+UseG1GC", "-XX:ParallelGCThreads=1", "-Xms32m", "-Xmn24m", "-Xmx1g"]


class Costs(NamedTuple):
    """In seconds. Each is the difference between two runs."""
    head: float  # A run without daemons.
    daemon: float  # What one daemon adds to that, from its ssh until it has ended.
    level: float  # What a daemon adds if it stands between the head and that one.
    child: float  # A child, in the CPU of its parent's JVM.
    ssh: float  # The CPU of its ssh, which is a process of its own.
    remote: float  # The CPU on its own node, sshd included.


class Scale(NamedTuple):
    """The costs that four hosts cannot show, in seconds of CPU. Each is measured at its full size, in one cold JVM."""
    ticket_in: float  # A daemon reads the list of all hosts.
    ticket_out: float  # It writes that for one child.
    link: float  # One end of a link's handshakes.
    reports: float  # The head takes all nodes' messages off its links.
    job: float  # The head places, starts and ends the ranks.


class Launch(NamedTuple):
    daemons: float
    job: float


def timed(command):
    """Returns the elapsed seconds, and the CPU seconds of the command and its children."""
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(LIMIT + command, **QUIET).pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def login_seconds(head, host):
    """Returns the CPU time of all logins to a host that have ended."""
    sshd = int(subprocess.check_output(head[:-1] + [host, "cat", "/run/sshd.pid"]))
    fields = Path(f"/proc/{sshd}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def measure_costs(head, rounds):
    four = ["--host", "n1,n2,n3,n4"]
    runs = [RUN + options + ["true"] for options in [["--host", "head"], ["--host", "n1"], four, four + ["--mca", "routed_radix", "1"]]]
    commands = [head + command for command in [*runs, ["ssh", "-n", "n1", "true"], ["true"]]]
    timed(commands[1])
    before = login_seconds(head, "n4")
    turns = [[timed(command) for command in commands] for _ in range(rounds)]
    remote = (login_seconds(head, "n4") - before) / (2 * rounds)  # In each round it is a leaf twice.
    (local, _), (one, one_cpu), (_, four_cpu), (chain, _), (_, login_cpu), (entry, entry_cpu) = [
        map(statistics.median, zip(*samples)) for samples in zip(*turns)]
    ssh = login_cpu - entry_cpu
    return Costs(local - entry, one - local, (chain - one) / 3, max(0, (four_cpu - one_cpu) / 3 - ssh), ssh, remote)


def measure_scale(nodes, ranks_per_node):
    def java(main, *words):
        return subprocess.check_output(LIMIT + DAEMON_JAVA + [f"io.orrery.benchmarks.{main}", *map(str, words)]).split()

    job, messages = java("HeadCost", nodes, ranks_per_node)
    return Scale(*map(float, java("LinkCost", nodes, int(messages))), float(job))


def widths(nodes, radix):
    """Returns the most children that a daemon has, for each level of a radix tree."""
    found, parents = [], 1
    while nodes > 0:
        found.append(min(radix, -(-nodes // parents)))
        parents *= radix
        nodes -= parents
    return found


def launch(cost, scale, nodes, radix, cores, shared=False):
    """Returns the seconds that a run takes, if each node has so many cores, or if all share those.

    The longest way down the tree leads through each parent's last child. Shared cores may take longer to do all nodes' work.
    """
    levels = widths(nodes, radix)
    child = cost.child + scale.ticket_out + cost.ssh / cores
    path = cost.daemon + (len(levels) - 1) * cost.level + sum(scale.ticket_in + (width - 1) * child for width in levels)
    work = nodes * (cost.child + cost.ssh + cost.remote + scale.ticket_in + scale.ticket_out) / cores if shared else 0
    return Launch(cost.head + max(path, work), scale.reports + scale.job)
