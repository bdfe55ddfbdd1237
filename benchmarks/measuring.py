"""What the benchmarks share: the launchers, the clocks and the tables."""
import json
import os
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
DISTRIBUTION = ROOT / "launcher/target/orrery"
WORLD = ROOT / "itests/src/test/resources/world.c"
ORRERY = [f"{DISTRIBUTION}/bin/orrery"]
RUN = ORRERY + ["run", "--oversubscribe"]
SUBMIT = ORRERY + ["submit"]
OPEN_MPI_OPTIONS = ["--allow-run-as-root", "--oversubscribe"]
MPIRUN = ["mpirun.openmpi", *OPEN_MPI_OPTIONS, "--mca", "oob_tcp_if_include", "lo"]
HYDRA = ["mpiexec.hydra", "-hosts", "127.0.0.1"]
JAVA = ["java", "-cp", f"{ROOT}/benchmarks/target/classes:{DISTRIBUTION}/lib/*:{DISTRIBUTION}/bundles/*"]
LIMIT = ["timeout", "-k", "5", "60"]  # Launchers hang. Both sides of a comparison pay for this.

# Input stays open and idle: at its end, Hydra sometimes dies of SIGPIPE.
QUIET = {"stdin": os.pipe()[0], "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
os.environ["ORRERY_DVM"] = os.environ["CLUSTER_NAME"] = f"benchmark{os.getpid()}"


class Row(NamedTuple):
    measure: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None


def in_turns(measures, rounds, uncounted=1):
    """Returns the median of each measure. They take turns, and the first do not count."""
    turns = [[measure() for measure in measures] for _ in range(uncounted + rounds)][uncounted:]
    return [statistics.median(side) for side in zip(*turns)]


def side_by_side(ours, theirs, rounds=15):
    return in_turns([ours, theirs], rounds, 2)


def race(ours, theirs, rounds=15):
    return side_by_side(lambda: millis(ours), lambda: millis(theirs), rounds)


def millis(command):
    began = time.perf_counter()
    subprocess.run(LIMIT + command, check=True, **QUIET)
    return 1000 * (time.perf_counter() - began)


def shell(script, command):
    """Returns a command that runs the script, in which "$@" is the given command."""
    return ["bash", "-o", "pipefail", "-ec", script, "-"] + command


def repeated(times, command):
    return shell(f'for _ in {{1..{times}}}; do "$@"; done', command)


def burst(jobs, command):
    return shell(f'xargs -a <(seq {jobs}) -P8 -I@ "$@"', command)


def flood(megabytes):
    return ["sh", "-c", f"yes $(printf %099d 0) | head -c {megabytes}000000"]


def peak_mebibytes(command):
    _, _, usage = os.wait4(subprocess.Popen(LIMIT + command, **QUIET).pid, 0)
    return usage.ru_maxrss / 1024


def status(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field + ":"))


def compiled(source, compiler="cc", *flags):
    program = f"./{Path(source).stem}.{compiler}"
    subprocess.run([compiler, "-O2", ROOT / "benchmarks" / source, "-o", program, *flags], check=True)
    return program


@contextmanager
def dvm(*options, on=()):
    """Yields the pid of a resident DVM's head."""
    subprocess.run([*on, *ORRERY, "dvm", "start", *options], check=True, **QUIET)
    try:
        yield json.loads(subprocess.check_output([*on, *ORRERY, "dvm", "status", "--json"]))["pid"]
    finally:
        subprocess.run([*on, *ORRERY, "dvm", "stop"], check=False, **QUIET)


@contextmanager
def cluster(hosts=4):
    """Yields what runs a command on the head of the test cluster, whose other hosts are n1, n2 and so on."""
    tool = str(ROOT / "itests/src/test/resources/cluster")
    subprocess.run([tool, "up", str(hosts)], check=True, stdout=subprocess.DEVNULL)
    try:
        yield [tool, "exec", "head"]
    finally:
        subprocess.run([tool, "down"], check=False)


def markdown(headings, rows):
    def cell(value):
        if isinstance(value, str):
            return value
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    lines = [" | ".join(map(cell, row)) for row in [headings, ["---"] * len(headings), *rows]]
    return "".join(f"| {line} |\n" for line in lines)


def comparison(rows):
    return markdown(["Measure", "Orrery", "Peer", "Peer's figure", "Ratio", "Target"],
                    [[row.measure, row.ours, row.peer, row.theirs, f"{row.ours / row.theirs:.2f}", row.target or ""] for row in rows])
