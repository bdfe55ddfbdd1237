"""What encryption costs, in the test cluster."""
from measuring import RUN, Row, cluster, flood, millis, race, side_by_side

CLEAR = ["--mca", "oob_tcp_encrypt", "0"]
WITHOUT_OPENSSL = ["--mca", "oob_tcp_libssl", "none"]
PEER = "Orrery, unencrypted"


def rate(run, megabytes):
    """Returns MB/s of one rank's output across one link. A run without output is subtracted."""
    on_n1 = run + ["--host", "n1"]
    return megabytes * 1000 / (millis(on_n1 + flood(megabytes)) - millis(on_n1 + flood(0)))


def rows():
    launch = ["--host", "n1,n2,n3,n4", "true"]
    with cluster() as head:
        run = head + RUN
        yield Row("Cold `run` on 4 hosts, ms", PEER, *race(run + launch, run + CLEAR + launch, 9), 1.1)
        yield Row("Output across a link, MB/s (the target is a floor)", PEER,
                  *side_by_side(lambda: rate(run, 2000), lambda: rate(run + CLEAR, 2000), 3), 0.7)
        yield Row("The cold `run` without OpenSSL, ms", PEER, *race(run + WITHOUT_OPENSSL + launch, run + CLEAR + launch, 1))
        yield Row("The output without OpenSSL, MB/s", PEER, rate(run + WITHOUT_OPENSSL, 200), rate(run + CLEAR, 2000))
