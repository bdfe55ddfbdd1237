package io.orrery.wireup.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.base.RawText;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import io.orrery.wireup.pmix.server.Info;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpawnPartnersTest {
    private final List<Runnable> timers = new ArrayList<>();
    private final List<Problem> failures = new ArrayList<>();
    private final WireupJob job = (WireupJob) Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {WireupJob.class},
            (proxy, method, arguments) -> switch (method.getName()) {
                case "survivesDeaths" -> true;
                case "parent" -> Optional.empty();
                case "after" -> timers.add((Runnable) arguments[1]);
                case "fail" -> failures.add((Problem) arguments[0]);
                default -> throw new UnsupportedOperationException(method.getName());
            });
    private final RemoteData remote = new RemoteData(job, Runnable::run, message -> {});
    private final SpawnPartners partners = new SpawnPartners(job, Runnable::run, remote);

    private static Control request(Control.Kind kind, Info entry) {
        return new Control(kind, "parent-secret", 0, 0, 0, List.of(Info.encode(List.of(entry))));
    }

    @ParameterizedTest
    @CsvSource({
        "port:send:1, 0, false, 1",
        "port:send:1, 0, true, 0",
        "port:send:1, 1, false, 0",
        "service, 0, false, 0"
    })
    void onlyALookupThatWaitsForADeadLeaderEndsTheJob(String name, int deadRank, boolean answered, int failureCount) {
        Control spawn =
                request(Control.Kind.SPAWN, Info.array("app", List.of(Info.string("env", "OMPI_PARENT_PORT=port"))));
        partners.onSpawn(
                        spawn,
                        CompletableFuture.completedFuture(spawn.answer(Status.SUCCESS, RawText.encode("child-secret"))))
                .join();
        Control lookup = request(Control.Kind.SEEK, Info.string("key", name));
        var reply = new CompletableFuture<Control>();
        CompletableFuture<Control> passedOn = partners.onLookup(lookup, reply);

        remote.onDied("child", deadRank);
        partners.onDied();
        if (answered) {
            reply.complete(lookup.answer(Status.SUCCESS, List.of()));
        }
        timers.forEach(Runnable::run);

        assertThat(failures).hasSize(failureCount);
        assertThat(passedOn.isDone()).isEqualTo(answered);
    }
}
