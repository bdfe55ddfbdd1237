package io.orrery.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ops4j.pax.exam.CoreOptions.bundle;
import static org.ops4j.pax.exam.CoreOptions.junitBundles;
import static org.ops4j.pax.exam.CoreOptions.systemProperty;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.itests.stamp.StampWireup;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import io.orrery.rank.Ranks;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Dictionary;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.inject.Inject;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.junit.PaxExam;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceReference;

/** Orrery as a guest: ordinary bundles in someone else's Felix, which starts them all. */
@RunWith(PaxExam.class)
public class ContainerIT {
    @Inject
    BundleContext context;

    @Inject
    Orrery orrery;

    @Inject
    Ranks ranks;

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private Dvm dvm;

    @Configuration
    public Option[] configuration() throws Exception {
        var options = new ArrayList<Option>(List.of(junitBundles()));
        for (String folder : List.of("lib", "bundles")) {
            for (File jar :
                    Path.of(System.getProperty("distribution"), folder).toFile().listFiles()) {
                if (jar.getName().matches("(?!launcher|org.apache.felix.framework).*\\.jar")) {
                    options.add(bundle(jar.toURI().toString()));
                }
            }
        }
        options.add(bundle(org.assertj.core.api.Assertions.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        options.add(bundle(net.bytebuddy.ByteBuddy.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
        for (String version : List.of("1", "2")) {
            Path jar = VendorJars.build(
                    Path.of("target/stamp-" + version + ".jar").toAbsolutePath(), StampWireup.class, version);
            options.add(systemProperty("stamp." + version).value(jar.toUri().toString()));
        }
        options.add(bundle(new File("target/hosts/org.apache.felix.configadmin.jar")
                .toURI()
                .toString()));
        options.add(systemProperty("extras").value(System.getProperty("distribution") + "/extras"));
        return options.toArray(Option[]::new);
    }

    @Before
    public void startMachine() {
        dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:4")));
    }

    @After
    public void stopMachine() {
        dvm.close();
    }

    private Bundle install(String version) throws BundleException {
        Bundle bundle = context.installBundle(System.getProperty("stamp." + version));
        bundle.start();
        return bundle;
    }

    /** A job that prints its stamp, and runs until its input is closed. */
    private final class Waiter {
        final PipedOutputStream input = new PipedOutputStream();
        final BlockingQueue<String> output = new LinkedBlockingQueue<>();
        final Job job;

        Waiter(int ranks) throws IOException {
            job = dvm.submit(JobSpec.builder()
                    .program(Program.of("sh", "-c", "echo $STAMP; cat").withRanks(ranks))
                    .input(new PipedInputStream(input), JobSpec.ALL_RANKS)
                    .output(new Output.Raw((rank, channel, bytes) -> output.add(new String(bytes, UTF_8).strip())))
                    .build());
        }

        String stamp() throws InterruptedException {
            return output.poll(60, TimeUnit.SECONDS);
        }

        int finish() throws Exception {
            input.close();
            return resultOf(job).status();
        }
    }

    private static JobResult resultOf(Job job) throws Exception {
        return job.result().get(60, TimeUnit.SECONDS);
    }

    @Test
    public void newWorkMovesToABetterComponentAndOldWorkFinishes() throws Exception {
        Bundle first = install("1");
        var old = new Waiter(1);
        assertThat(old.stamp()).isEqualTo("1.0.0");

        Bundle second = install("2");
        var fresh = new Waiter(1);
        assertThat(fresh.stamp()).isEqualTo("2.0.0");
        assertThat(fresh.finish()).isZero();
        assertThat(first.getState()).isEqualTo(Bundle.ACTIVE);

        assertThat(old.finish()).isZero();
        assertThat(first.getState()).isEqualTo(Bundle.UNINSTALLED);
        assertThat(second.getRegisteredServices()[0].getUsingBundles())
                .as("the winner stays open")
                .hasSize(1);
    }

    @Test
    public void configurationAdminNamesTheInstallationWhileJobsRun() throws Exception {
        Path home = folder.getRoot().toPath();
        folder.newFolder("bin");
        folder.newFile("bin/orrery");
        Files.copy(
                Path.of(URI.create(System.getProperty("stamp.1"))),
                folder.newFolder("site").toPath().resolve("stamp.jar"));
        Files.writeString(
                folder.newFolder("etc").toPath().resolve("mca-params-override.conf"),
                "mca_base_env_list = RULE=site\n");
        var earlier = new Waiter(1);
        assertThat(earlier.stamp()).isEmpty();

        configure("io.orrery", Map.of("home", home.toString()));

        // Configuration Admin delivers on a thread of its own.
        var out = new ByteArrayOutputStream();
        JobSpec job = JobSpec.builder()
                .program(Program.of("sh", "-c", "printf %s \"$RULE$STAMP\"").withRanks(1))
                .output(new Output.Merged(out, out, false))
                .build();
        for (long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
                out.size() == 0 && System.nanoTime() - deadline < 0; ) {
            resultOf(dvm.submit(job));
        }
        assertThat(out.toString(UTF_8).strip()).isEqualTo("site1.0.0");
        assertThat(earlier.finish()).isZero();
    }

    /** By reflection, since its API stays off the tests' class path. */
    private void configure(String pid, Map<String, String> values) throws Exception {
        ServiceReference<?> admin = context.getAllServiceReferences("org.osgi.service.cm.ConfigurationAdmin", null)[0];
        Method find = admin.getBundle()
                .loadClass("org.osgi.service.cm.ConfigurationAdmin")
                .getMethod("getConfiguration", String.class, String.class);
        find.getReturnType()
                .getMethod("update", Dictionary.class)
                .invoke(find.invoke(context.getService(admin), pid, "?"), FrameworkUtil.asDictionary(values));
    }

    @Test
    public void stoppingABundleUnderALeaseFailsItsJobByName() throws Exception {
        Bundle bundle = install("1");
        var waiter = new Waiter(1);
        waiter.stamp();
        bundle.stop();
        assertThat(resultOf(waiter.job).failure().orElseThrow().what()).contains("wireup component stamp", "went away");
    }

    @Test
    public void aServiceThatAManifestPromisesIsWaitedFor() throws Exception {
        Bundle late = context.installBundle(System.getProperty("stamp.1"));
        var waiter = new Waiter(1);
        while (!selectorWaits()) {
            assertThat(waiter.output)
                    .as("the output of a job that has not waited")
                    .isEmpty();
            assertThat(waiter.job.result()).isNotDone();
            Thread.sleep(1);
        }
        late.start();
        assertThat(waiter.stamp()).isEqualTo("1.0.0");
    }

    private static boolean selectorWaits() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().startsWith("io.orrery.selector.")
                        && frame.getMethodName().startsWith("await"));
    }

    @Test
    public void jobsWaitForSlotsAndGiveThemBack() throws Exception {
        var big = new Waiter(3);
        big.stamp();
        var cancelled = new Waiter(2);
        var next = new Waiter(4);
        cancelled.job.cancel();
        assertThat(resultOf(cancelled.job))
                .extracting(JobResult::status, JobResult::ranks)
                .containsExactly(143, List.of());
        assertThat(next.output).isEmpty();
        assertThat(big.finish()).isZero();
        assertThat(next.finish()).isZero();
        assertThatThrownBy(() -> new Waiter(5)).isInstanceOf(ProblemException.class);
    }

    @Test
    public void blockedSinksAndListenersHoldUpNoOtherJob() throws Exception {
        var never = new Semaphore(0);
        for (int i = 0; i < 3; i++) {
            dvm.submit(JobSpec.builder()
                    .program(Program.of("yes").withRanks(1))
                    .listener(event -> never.acquireUninterruptibly())
                    .output(new Output.Raw((rank, channel, bytes) -> never.acquireUninterruptibly()))
                    .build());
        }
        assertThat(new Waiter(1).finish()).isZero();
        dvm.close();
        never.release(1000);
    }

    @Test
    public void libpmixIsHostedFromOrdinaryBundlesAndReplacedWhenWorn() throws Exception {
        org.junit.Assume.assumeTrue(
                "needs python3-mpi4py",
                System.getenv("CI") != null || Files.exists(Path.of("/usr/lib/python3/dist-packages/mpi4py")));
        for (int i = 0; i < 3; i++) {
            var out = new ByteArrayOutputStream();
            Job job = dvm.submit(JobSpec.builder()
                    .program(Program.of(
                                    "/usr/bin/python3",
                                    "-c",
                                    "from mpi4py.MPI import COMM_WORLD as w; print(w.size, w.allreduce(w.rank))")
                            .withRanks(2))
                    .parameter("wireup_pmix_jobs_per_server", "2")
                    .parameter("btl", "self,vader")
                    .output(new Output.Merged(out, out, false))
                    .build());
            assertThat(resultOf(job).failure()).isEmpty();
            assertThat(out.toString(UTF_8)).isEqualTo("2 1\n2 1\n");
        }
        dvm.close();
        assertThat(ProcessHandle.current()
                        .children()
                        .map(child -> child.info().commandLine().orElse("")))
                .noneMatch(command -> command.contains("ServerMain"));
    }

    @Test
    public void aRunningRankMovesToAComponentThatIsInstalledAndBackWhenThatIsToGo() throws Exception {
        try (Rank me = ranks.join(Map.of(), Map.of(), warning -> {})) {
            me.put(Scope.GLOBAL, "kept", new byte[] {7});
            assertThat(me.component()).isEqualTo("native");
            Bundle wrapper = context.installBundle(new File(System.getProperty("extras"))
                    .listFiles((folder, name) -> name.startsWith("pmix-"))[0]
                    .toURI()
                    .toString());
            wrapper.start();
            Path log = Files.createTempFile("operations", "");
            me.reselect(Map.of("pmix_fault_action", "record", "pmix_fault_log", log.toString()));
            assertThat(me.component()).isEqualTo("fault");
            me.reselect(Map.of());
            wrapper.uninstall();
            me.fence();
            assertThat(me.component()).isEqualTo("native");
            assertThat(me.get(0, "kept").orElseThrow()).containsExactly(7);
            assertThat(Files.readAllLines(log)).contains("0 fence").endsWith("0 close");
            Files.delete(log);
        }
    }
}
