"""What a campaign of very many jobs costs a DVM."""
import json
import os
import subprocess
import time
import zlib
from pathlib import Path

from measuring import JAVA, ORRERY, QUIET, RUN, SUBMIT, Row, compiled, dvm, millis, side_by_side, status

TASKS = 100_000


def unlimited_millis(command):
    began = time.perf_counter()
    subprocess.run(["timeout", "-k", "5", "600", *command], check=True, **QUIET)
    return 1000 * (time.perf_counter() - began)


def array():
    """Half of the C loop runs before the array and half after it, so that both meet the same noise."""
    loop = [compiled("spawn-loop.c"), str(TASKS // 10), "8", "/usr/bin/true"]

    def tasks(count):
        script = 'job=$("$@"); "$1" wait "$job"'
        return ["sh", "-ec", script, "-", *SUBMIT, "--detach", "--array", f"1-{count}", "-n", "1", "--bind-to", "none", "/usr/bin/true"]

    with dvm("--host", "localhost:8", "--journal", "small") as head:
        unlimited_millis(tasks(TASKS // 10))
        tenth = status(head, "VmHWM") / 1024
    with dvm("--host", "localhost:8", "--journal", "large") as head:
        before = sum(unlimited_millis(loop) for _ in range(5))
        ours = unlimited_millis(tasks(TASKS))
        theirs = before + sum(unlimited_millis(loop) for _ in range(5))
        yield Row("An array of 100,000 tasks with a journal, ms", "the C loop", ours, theirs, 1.5)
        yield Row("The head's peak memory, MiB", "Orrery, 10,000 tasks", status(head, "VmHWM") / 1024, tenth)


def backfill():
    def host(waiting):
        return subprocess.Popen(JAVA + ["io.orrery.benchmarks.BackfillRate", str(waiting)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def starts(process, count=2000):
        print(count, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with host(TASKS) as many, host(100) as few:
        for process in many, few:
            starts(process, 10_000)
        yield Row("2,000 starts under `backfill` with 100,000 jobs waiting, ms", "Orrery, 100 waiting",
                  *side_by_side(lambda: starts(many), lambda: starts(few), 3), 2)


def write_journal(path, tasks):
    """Writes an array that has ended, in the format of docs/journal.md."""
    def line(record, **fields):
        body = json.dumps({"version": 1, "record": record, "job": 1, **fields}, separators=(",", ":"))[:-1]
        return f'{body},"crc":"{zlib.crc32(body.encode()):08x}"}}\n'

    spec = {"programs": [{"command": ["true"], "ranks": 1}], "directory": os.getcwd(), "array": {"first": 1, "last": tasks}}
    with open(path, "w") as file:
        file.write(line("submitted", time="2026-01-01T00:00:00Z", size=1, detached=True, spec=spec))
        file.writelines(line("task_succeeded", task=task) for task in range(1, tasks + 1))
        file.write(line("ended", reason="succeeded", status=0, time="2026-01-01T01:00:00Z", size=1))


def resume():
    write_journal("million", 1_000_000)

    def start():
        began = time.perf_counter()
        with dvm("--host", "localhost:8", "--journal", "million"):
            spent = 1000 * (time.perf_counter() - began)
            job = json.loads(subprocess.check_output(ORRERY + ["ps", "--json", "1"]))
            assert job["tasks"]["succeeded"] == 1_000_000, job
        return spent

    yield Row("Resuming from a million ended tasks, ms", "a cold `run`", *side_by_side(start, lambda: millis(RUN + ["-n", "4", "true"]), 3), 10)
    Path("million").unlink()


def rows():
    yield from array()
    yield from backfill()
    yield from resume()
