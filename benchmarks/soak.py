"""What 100,000 mixed jobs leave behind in one DVM."""
import subprocess

from measuring import JAVA, WORLD, compiled, markdown


def table():
    programs = [compiled(WORLD, compiler) for compiler in ["mpicc.mpich", "mpicc.openmpi"]]
    lines = subprocess.check_output(JAVA + ["io.orrery.benchmarks.Soak", "100000"] + programs, text=True).splitlines()
    return markdown(["Jobs", "Threads", "Descriptors", "Session files", "Heap, KiB", "Resident, KiB"],
                    [list(map(int, line.split())) for line in lines[::3]])
