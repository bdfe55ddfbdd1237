"""What a run without a DVM costs, besides its start."""
import subprocess
import time
from pathlib import Path

from measuring import (DISTRIBUTION, HYDRA, LIMIT, MPIRUN, ORRERY, QUIET, ROOT, RUN, WORLD, Row, cluster, compiled, peak_mebibytes,
                       race, side_by_side, status)

BARE_JAVA = ["java", "-version"]


def memory(measure, command):
    return Row(measure, "`java -version`", *side_by_side(lambda: peak_mebibytes(command), lambda: peak_mebibytes(BARE_JAVA), 3))


def start(command):
    return subprocess.Popen(command, **{**QUIET, "stdout": subprocess.PIPE})


def end(process):
    process.stdout.close()
    process.terminate()
    process.wait(10)


def failure():
    def delay(launcher):
        script = '[ $OMPI_COMM_WORLD_RANK = 1 ] || exec sleep 30; sleep 0.5; date +%s.%N >failed; exit 3'
        subprocess.run(LIMIT + launcher + ["-n", "4", "sh", "-c", script], check=False, **QUIET)
        return 1000 * (time.time() - float(Path("failed").read_text()))

    yield Row("From a rank's failure to the launcher's exit, ms", "Open MPI", *side_by_side(lambda: delay(RUN), lambda: delay(MPIRUN), 7))


def footprint():
    def threads(ranks):
        job = start(RUN + ["-n", str(ranks), "sh", "-c", "echo; exec sleep 60"])
        job.stdout.read(ranks)
        time.sleep(0.5)
        found = status(job.pid, "Threads")
        end(job)
        return found

    yield memory("Peak memory of `run -n 4 true`, MiB", RUN + ["-n", "4", "true"])
    yield Row("Threads with 1,000 ranks", "Orrery, 4 ranks", threads(1000), threads(4))
    stalled = start(RUN + ["-n", "4", "yes"])
    time.sleep(2)
    early = status(stalled.pid, "VmRSS") / 1024
    time.sleep(8)
    yield Row("Memory after 10 s behind a stalled reader, MiB", "Orrery, after 2 s", status(stalled.pid, "VmRSS") / 1024, early)
    end(stalled)


def java_rank():
    """One Java rank under Hydra, which itself takes a few ms: it joins, fences twice and closes."""
    classes, main = f"{ROOT}/examples/ring/target/classes", "io.orrery.examples.ring.Ring"
    archived = ["env", f"CLASSPATH={classes}", f"{DISTRIBUTION}/bin/orrery-java", "-XX:TieredStopAtLevel=1", main]
    plain = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", f"{classes}:{DISTRIBUTION}/lib/*:{DISTRIBUTION}/bundles/*", main]
    for name, program in [("`orrery probe` as a rank", ORRERY + ["probe"]), ("The ring example under `orrery-java`", archived),
                          ("The same under plain `java`", plain)]:
        yield Row(f"{name}, ms", "`java -version`", *race(HYDRA + ["-n", "1"] + program, BARE_JAVA, 7))
        yield memory("Its peak memory, MiB", HYDRA + ["-n", "1"] + program)


def plan():
    subprocess.run(["lstopo-no-graphics", "-f", "-i", "package:2 numa:2 core:32 pu:2", "node.xml"], check=True)

    def planning(nodes):
        Path(f"hosts{nodes}").write_text("".join(f"n{node} slots=100\n" for node in range(nodes)))
        words = f"plan --json --topology node.xml --hostfile hosts{nodes} --map-by numa --bind-to core true"
        return ["env", "ORRERY_JAVA_OPTIONS=-Xmx512m"] + ORRERY + words.split()

    yield Row("`plan --json` of 1,000,000 ranks on 10,000 nodes in a 512 MiB heap, ms", "Orrery, a tenth of both",
              *race(planning(10_000), planning(1_000), 5))

    Path("gpu-node.xml").write_bytes(subprocess.check_output([ROOT / "itests/src/test/resources/gpu-node"]))
    Path("blades").write_text("".join(f"n{node} slots=8\n" for node in range(10_000)))
    blades = ORRERY + "plan --json --topology gpu-node.xml --hostfile blades --map-by".split()
    yield Row("`plan --map-by auto` of 10,000 nodes with 8 GPUs, ms", "`--map-by core`",
              *race(blades + ["auto", "true"], blades + ["core", "true"], 5), 2)


def several_hosts():
    program = compiled(WORLD, "mpicc.openmpi")
    job, hosts = ["--bind-to", "none", program], ["--host", "n1,n2,n3,n4"]
    mpirun = ["mpirun.openmpi", "--allow-run-as-root", "--mca", "mpi_yield_when_idle", "1"]
    with cluster() as head:
        salloc = head + ["salloc", "-Q", "-N4"]
        yield Row("An MPI job on 4 hosts under Slurm, ms", "Open MPI", *race(salloc + RUN + job, salloc + mpirun + job, 3))
        yield Row("The same, ms", "`srun --mpi=pmix`", *race(salloc + RUN + job, salloc + ["srun", "--mpi=pmix", program], 3))
        parent = hosts + ["sh", "-c", program + " >/dev/null; awk '/VmHWM/ { print $2 }' /proc/$PPID/status"]

        def peak(launcher):
            return max(map(int, subprocess.check_output(LIMIT + head + launcher + parent, stdin=subprocess.DEVNULL).split())) / 1024

        peer = peak(mpirun)
        yield Row("A daemon's peak memory, MiB", "Open MPI", peak(RUN), peer)
        yield Row("The same, with libpmix in a process of its own", "Open MPI", peak(RUN + ["--mca", "wireup_pmix_own_process", "1"]), peer)


def rows():
    for benchmark in [failure, footprint, java_rank, plan, several_hosts]:
        yield from benchmark()
