"""What encryption costs, in the test cluster."""
import os
from contextlib import ExitStack
from functools import partial

from measuring import RUN, SUBMIT, Row, cluster, dvm, flood, in_turns, millis

PEER = "Orrery, unencrypted"
# The options of each kind of link, and the megabytes that cross it in about a second.
KINDS = [([], 500), (["--mca", "oob_tcp_encrypt", "0"], 500), (["--mca", "oob_tcp_libssl", "none"], 100)]


def launches(head):
    return in_turns([partial(millis, head + RUN + options + ["--host", "n1,n2,n3,n4", "true"]) for options, _ in KINDS], 5)


def rates(head):
    """Returns MB/s of one rank's output across one link. Each kind has a DVM, so that no start is counted."""
    def rate(on, megabytes):
        return megabytes * 1000 / millis(on + SUBMIT + flood(megabytes))

    with ExitStack() as dvms:
        measures = []
        for number, (options, megabytes) in enumerate(KINDS):
            on = head + ["env", f"ORRERY_DVM={os.environ['ORRERY_DVM']}-{number}"]
            dvms.enter_context(dvm("--host", "n1", *options, on=on))
            measures.append(partial(rate, on, megabytes))
        return in_turns(measures, 3)


def rows():
    with cluster() as head:
        launch, clear_launch, jdk_launch = launches(head)
        rate, clear_rate, jdk_rate = rates(head)
    yield Row("Cold `run` on 4 hosts, ms", PEER, launch, clear_launch, 1.1)
    yield Row("Output across a link, MB/s (the target is a floor)", PEER, rate, clear_rate, 0.7)
    yield Row("The cold `run` without OpenSSL, ms", PEER, jdk_launch, clear_launch)
    yield Row("The output without OpenSSL, MB/s", PEER, jdk_rate, clear_rate)
