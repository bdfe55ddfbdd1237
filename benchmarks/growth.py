"""What ten times the work costs a DVM."""
import statistics

from measuring import SUBMIT, burst, compiled, dvm, flood, markdown, millis, status


def cost(command):
    """Returns the time, and the peak memory of a DVM that has done nothing else."""
    with dvm("--host", "localhost:2000") as head:
        time = statistics.median([millis(command) for _ in range(7)][2:])
        return time, status(head, "VmHWM") / 1024


def table():
    fence = compiled("fence.c")
    work = {
        "200 ranks": lambda scale: SUBMIT + ["-n", str(200 * scale), "--bind-to", "none", "true"],
        "200 jobs": lambda scale: burst(200 * scale, SUBMIT + ["-n", "1", "true"]),
        "200 MB of output": lambda scale: SUBMIT + ["-n", "4"] + flood(50 * scale),
        "4 MB of modex data": lambda scale: SUBMIT + ["-n", "4", fence, "1", str(1000 * scale)],
    }
    rows = []
    for name, command in work.items():
        (time, memory), (tenfold_time, tenfold_memory) = cost(command(1)), cost(command(10))
        rows.append([name, time, tenfold_time, f"{tenfold_time / time:.1f}", memory, tenfold_memory])
    return markdown(["Work", "ms", "Tenfold, ms", "Ratio", "Peak MiB", "Tenfold, peak MiB"], rows)
