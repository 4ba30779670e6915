package io.tbon.bootstrap.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Topology;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import io.tbon.bootstrap.internal.hosts.HostFile;
import io.tbon.bootstrap.internal.hosts.HostRoster;
import io.tbon.job.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlannerTest {
    private static final Map<String, String> SLURM =
            Map.of("SLURM_JOB_NODELIST", "here,n[1-3]", "SLURM_TASKS_PER_NODE", "2(x3),1");

    private final LayoutRequest request = new LayoutRequest();

    @Test
    void aCallerOutsideTheListHostsAnExtraRootWithoutSlots() {
        Allotment allotment = plan("a:2,b:2,c:3");

        assertThat(processes(allotment))
                .containsExactly("here (broker 0)", "a (broker 1)", "b (broker 2)", "c (broker 3)");
        assertThat(job(allotment).slots()).containsExactly(1, 1, 2, 2, 3, 3, 3);
        assertThat(job(allotment).excludedBrokers()).isEqualTo(BrokerSet.of(0));
        assertThat(allotment.hosts()).isEqualTo(4);
    }

    @Test
    void theCallersHostHasTheRootButRanksKeepTheListsOrder() {
        Allotment allotment = plan("a,b,here.example,a");

        assertThat(processes(allotment)).containsExactly("here.example (broker 0)", "a (broker 1)", "b (broker 2)");
        assertThat(job(allotment).slots()).containsExactly(1, 2, 0, 1);
        assertThat(job(allotment).excludedBrokers()).isEqualTo(BrokerSet.EMPTY);
    }

    @Test
    void otherNamesOfThisHostShareItsMachine() {
        Plan plan = plan("localhost,alias,a").plan();

        assertThat(plan.site(0).host()).isEqualTo("here");
        assertThat(plan.onOneMachine(0, 1)).isTrue();
        assertThat(plan.onOneMachine(0, 2)).isFalse();
    }

    @Test
    void brokersOfAHostShareItsSlotsAndABareHostHasOneEach() {
        request.brokersPerHost = 2;

        assertThat(job(plan("here:5,a")).slots()).containsExactly(0, 0, 0, 1, 1, 2, 3);
    }

    @Test
    void aSizeSpreadsOverTheHostsOrTakesTheFirst() {
        request.size = 5;
        assertThat(processes(plan("here,a"))).containsExactly("here (brokers 0-2)", "a (brokers 3-4)");

        request.size = 2;
        assertThat(processes(plan("here,a,b"))).containsExactly("here (broker 0)", "a (broker 1)");
        assertThat(job(plan("here,a,b")).slots()).containsExactly(0, 1);
    }

    @Test
    void aGivenTopologyCountsTheExtraRoot() {
        request.shape = Shape.of(Topology.ofParents(-1, 0, 1));

        assertThat(processes(plan("a,b"))).containsExactly("here (broker 0)", "a (broker 1)", "b (broker 2)");
    }

    @Test
    void aSlurmAllocationBootsBySrunAndHostsOutsideItBySsh() {
        Allotment allotment = plan(SLURM);
        assertThat(allotment.plan().settings().boot).isEqualTo(BootMethod.SRUN);
        assertThat(job(allotment).slots()).containsExactly(0, 0, 1, 1, 2, 2, 3);

        request.hosts = HostRoster.parse("localhost");
        assertThat(plan(SLURM).plan().settings().boot).isEqualTo(BootMethod.SSH);
    }

    @Test
    void severalProcessesStayOnThisHostInsideAnAllocation() {
        request.processes = 2;

        assertThat(processes(plan(SLURM))).containsExactly("here (broker 0)", "here (broker 1)");
    }

    @Test
    void theSchedulerGetsItsOwnNamesOfTheHostsAndSshTheRest() {
        request.hosts = HostRoster.parse("here,N1.cluster,n2-ib,n3,other@n4");

        Plan plan = plan(Map.of("SLURM_JOB_NODELIST", "here,n[1-2],n3,n4")).plan();

        assertThat(plan.settings().boot).isEqualTo(BootMethod.SRUN);
        assertThat(IntStream.range(1, 5).mapToObj(plan::nodeOf)).containsExactly("n1", "n2", "n3", "");
    }

    @Test
    void wishesThatContradictEachOtherAreRefused() {
        request.size = 3;
        request.processes = 4;
        assertThatIllegalArgumentException().isThrownBy(() -> plan(Map.of())).withMessageContaining("4 processes");

        request.processes = 1;
        request.brokersPerHost = 2;
        assertThatIllegalArgumentException().isThrownBy(() -> plan("a,b")).withMessageContaining("make 4");

        request.boot = BootMethod.SRUN;
        assertThatIllegalArgumentException().isThrownBy(() -> plan("a,b")).withMessageContaining("Slurm allocation");
    }

    @Test
    void aPlanReadsBackAsItWasWritten() {
        request.shape = Shape.binomial();
        request.brokersPerHost = 3;
        Plan plan = plan("me@a,b").plan();
        plan.settings().setups.add(List.of("a.Class", "", "two words"));

        Plan read = Plan.read(plan.encodeFor(List.of(1)).reader());

        assertThat(read.topology()).isEqualTo(Topology.binomial(7));
        assertThat(read.site(1)).isEqualTo(new Site("a", "me", 1));
        assertThat(read.settings()).usingRecursiveComparison().isEqualTo(plan.settings());
    }

    @Test
    void aProcessIsHandedTheSitesOfThoseBelowItInTheLaunchTreeAndNoOthers() {
        request.shape = Shape.kary(1);
        request.size = 2500;
        Plan plan = plan("me@n[08-1100]-ib,r[1-2]n[9-11],odd").plan();

        Plan part = Plan.read(plan.encodeFor(List.of(2)).reader());

        assertThat(plan.launchTree().children(0)).hasSize(32);
        assertThat(part.placement()).isEqualTo(plan.placement());
        for (int process = 0; process < plan.processes(); process++) {
            boolean isBelow = plan.launchTree().inSubtree(2, process);
            int other = process;
            if (isBelow) {
                assertThat(part.site(other)).isEqualTo(plan.site(other));
            } else {
                assertThatNullPointerException().isThrownBy(() -> part.site(other));
            }
        }
    }

    @Test
    void whatSrunSendsToEveryTaskDoesNotGrowWithNumberedHosts() {
        Plan plan = plan(Map.of("SLURM_JOB_NODELIST", "here,n[8-9999]-ib,gpu[001-500],odd"))
                .plan();
        List<Integer> tasks = IntStream.range(1, plan.processes()).boxed().toList();

        Payload input = plan.encodeFor(tasks);

        assertThat(input.length()).isLessThan(500);
        Plan read = Plan.read(input.reader());
        assertThat(tasks).hasSize(10_493).allMatch(task -> read.site(task).equals(plan.site(task)));
    }

    @Test
    void aNodeThatIsAddedLaterGetsTheOptionsThatSrunNeedsThere() {
        request.hosts = HostRoster.parse("here,n1");
        Allotment before = plan(Map.of(
                "SLURM_HET_SIZE", "2",
                "SLURM_JOB_NODELIST_HET_GROUP_0", "here,n1",
                "SLURM_JOB_NODELIST_HET_GROUP_1", "n2"));

        Plan longer = new Extension(before, HostRoster.parse("n2"))
                .allotment(request.shape)
                .plan();

        assertThat(longer.site(2).options()).containsExactly("--het-group=1");
    }

    @Test
    void aHostThatIsAddedLaterKeepsItsHostFilesBindingAndAddress(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("hosts"), "n2:2 binding=core ifhn=n2-ib\n");

        JobSpec job = new Extension(plan("here,n1"), HostFile.read(file))
                .allotment(request.shape)
                .place(JobSpec.builder().command("true").build());

        assertThat(job.placement().hostAffinities()).containsOnlyKeys("n2");
        assertThat(job.hostVariables("n2")).containsExactly(Payload.of("MPIR_CVAR_CH3_INTERFACE_HOSTNAME=n2-ib"));
    }

    private Allotment plan(String hosts) {
        request.hosts = HostRoster.parse(hosts);
        return plan(Map.of());
    }

    private Allotment plan(Map<String, String> environment) {
        return new Planner(request, new LaunchSettings(), "here", "alias"::equals).plan(environment);
    }

    private static List<String> processes(Allotment allotment) {
        Plan plan = allotment.plan();
        return IntStream.range(0, plan.processes()).mapToObj(plan::nameOf).toList();
    }

    private static JobSpec job(Allotment allotment) {
        return allotment.place(JobSpec.builder().command("true").build());
    }
}
