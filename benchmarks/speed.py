"""The times that have a target."""
import os
import subprocess
from pathlib import Path

from measuring import (HYDRA, JAVA, MPIRUN, OPEN_MPI_OPTIONS, RUN, SUBMIT, WORLD, Row, burst, cluster, compiled, dvm, flood, millis, race,
                       repeated, shell, side_by_side)

CONDA = Path(os.environ.get("ORRERY_TEST_MPIS", "/opt/orrery-test-mpis"))
KEPT_WARM = ["env", "ORRERY_KEEP_WARM=3"]


def submit():
    four = ["-n", "4", "true"]
    yield Row("`submit`, 4 ranks, ms", "Hydra", *[time / 30 for time in race(repeated(30, SUBMIT + four), repeated(30, HYDRA + four))], 0.8)
    many = ["-n", "256", "true"]
    yield Row("`submit`, 256 ranks, ms", "Hydra", *race(SUBMIT + ["--bind-to", "none"] + many, HYDRA + many), 0.8)
    one = ["-n", "1", "true"]
    yield Row("300 `submit`s, 8 at a time, ms", "Hydra", *race(burst(300, SUBMIT + one), burst(300, HYDRA + one), 7), 0.67)


def output():
    job, counted = ["-n", "4"] + flood(100), '"$@" | wc -c | grep -qx 400000000'
    yield Row("400 MB of output, discarded, ms", "Hydra", *race(SUBMIT + job, HYDRA + job), 0.9)
    yield Row("400 MB of output, into a pipe, ms", "Hydra", *race(shell(counted, SUBMIT + job), shell(counted, HYDRA + job)), 1.0)
    yield Row("400 MB of output, tagged, ms", "Hydra", *race(SUBMIT + ["--tag-output"] + job, HYDRA + ["-l"] + job, 5), 0.33)


def mpi_libraries():
    """Yields each one's name, its build of the program, and its own launcher."""
    def conda(package, headers, library):
        lib = CONDA / package / "lib"
        return compiled(WORLD, "cc", f"-I{CONDA}/{headers}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", library)

    yield "MPICH 4", compiled(WORLD, "mpicc.mpich"), HYDRA
    yield "Open MPI 4", compiled(WORLD, "mpicc.openmpi"), MPIRUN
    yield "MPICH 5", conda("mpich", "mpich", "-lmpi"), [f"{CONDA}/mpich/bin/mpiexec", *HYDRA[1:]]
    yield "Open MPI 5", conda("openmpi", "openmpi", "-lmpi"), [f"{CONDA}/openmpi/bin/mpirun", *OPEN_MPI_OPTIONS]
    os.environ.update(I_MPI_ROOT=f"{CONDA}/impi_rt", FI_PROVIDER_PATH=f"{CONDA}/impi_rt/lib", I_MPI_FABRICS="shm")
    yield "Intel MPI", conda("impi_rt", "mpich", "-l:libmpi.so.12"), [f"{CONDA}/impi_rt/bin/mpiexec", *HYDRA[1:]]
    for name in ["I_MPI_ROOT", "FI_PROVIDER_PATH", "I_MPI_FABRICS"]:
        del os.environ[name]


def mpi():
    for name, program, launcher in mpi_libraries():
        job = ["-n", "2", program]
        yield Row(f"`submit`, 2 ranks of {name}, ms", "its launcher", *race(SUBMIT + job, launcher + job, 15), 1.0)


def api():
    loop = [compiled("spawn-loop.c"), "2000", "8", "/usr/bin/true"]
    with subprocess.Popen(JAVA + ["io.orrery.benchmarks.ApiRate"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
        def jobs(count):
            print(count, file=host.stdin, flush=True)
            return float(host.stdout.readline())

        yield Row("The API's first 2,000 jobs, ms", "the C loop", jobs(2000), millis(loop), 2.0)
        jobs(50_000)
        yield Row("2,000 later jobs through the API, ms", "the C loop", *side_by_side(lambda: jobs(2000), lambda: millis(loop), 7), 1.7)
        hydra = burst(300, HYDRA + ["-n", "1", "true"])
        yield Row("300 of them, ms", "Hydra", *side_by_side(lambda: jobs(300), lambda: millis(hydra), 7), 0.33)


def cold():
    yield Row("Cold `run`, 4 ranks, ms", "`java -version`", *race(RUN + ["-n", "4", "true"], ["java", "-version"]), 6)
    many = ["-n", "256", "true"]
    yield Row("Cold `run`, 256 ranks, ms", "Hydra", *race(RUN + many, HYDRA + many), 2.0)
    job = ["-n", "2", compiled(WORLD, "mpicc.openmpi")]
    yield Row("Cold `run`, 2 ranks of Open MPI 4, ms", "`mpirun`", *race(RUN + job, MPIRUN + job), 1.6)


def kept_warm():
    four = ["-n", "4", "true"]
    yield Row("Kept warm, 4 ranks, ms", "Hydra", *[time / 30 for time in race(KEPT_WARM + repeated(30, RUN + four), repeated(30, HYDRA + four))], 0.8)


def four_hosts():
    job = ["--host", "n1,n2,n3,n4", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1", compiled(WORLD, "mpicc.openmpi")]
    with cluster() as head:
        mpirun = head + ["mpirun.openmpi", *OPEN_MPI_OPTIONS] + job
        yield Row("Cold `run`, an MPI job on 4 hosts, ms", "`mpirun`", *race(head + RUN + job, mpirun, 7), 2.5)
        yield Row("Kept warm, an MPI job on 4 hosts, ms", "`mpirun`", *race(head + KEPT_WARM + RUN + job, mpirun, 7), 0.6)


def rows():
    with dvm("--host", "localhost:256"):
        for benchmark in [submit, output, mpi]:
            yield from benchmark()
    for benchmark in [api, cold, kept_warm, four_hosts]:
        yield from benchmark()
