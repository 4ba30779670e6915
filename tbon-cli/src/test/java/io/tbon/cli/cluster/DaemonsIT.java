package io.tbon.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Result;
import io.tbon.testkit.Slow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An instance whose hosts come and go. */
@Slow
class DaemonsIT {
    @RegisterExtension
    static final SharedCluster CLUSTER = new SharedCluster(false);

    @Test
    void daemonsStartInAnyOrderRunAtTheirQuorumAndTakeAHostThatWasNeverListed() {
        Result result = run("""
                LIST='node[0-2]' OPTIONS='--fanout 1 --quorum 2'
                start_daemon 2; start_daemon 0
                await_daemons 0 2
                tree
                tbon_at 2 run hostname | sort | xargs
                start_daemon 1; start_daemon 3 'node[0-2],node3:2'
                await_daemons 1 3
                tree
                tbon_at 1 run hostname | sort | xargs
                tbon_at 1 shrink --hosts node3
                wait ${waiters[3]}
                tree
                tbon_at 2 shutdown
                for n in 0 1 2; do wait ${waiters[n]}; done
                """);

        assertThat(result.lines())
                .containsExactly(
                        "-:running 0:offline 0:running",
                        "node0 node2",
                        "-:running 0:running 1:running 2:running",
                        "node0 node1 node2 node3 node3",
                        "-:running 0:running 1:running 2:offline");
    }

    @Test
    void aDetachedJobOutlivesItsParentAndTheRootAndItsCodeOutlivesEveryDaemon() {
        Result result = run("""
                LIST='node[0-3]' OPTIONS='--fanout 1 --quorum 2'
                for n in 0 1 2 3; do start_daemon $n; done
                await_daemons 0 1 2 3
                id=$(tbon_at 0 run --detach --brokers 2-3 ./gated 7)
                await files_exist 2 'rank.*'
                for n in 1 0; do
                  stop_daemon $n KILL || true
                  start_daemon $n
                  await_daemons $n
                  await tree_is -:running 0:running 1:running 2:running
                done
                kill -0 $(cat rank.*)
                touch go
                tbon_at 0 attach $id >out 2>errors || echo "exit $?"
                sort out
                for n in 3 2 1; do stop_daemon $n TERM; start_daemon $n; await_daemons $n; done
                tbon_at 3 attach $id >again 2>errors || echo "exit $?"
                cmp out again
                tbon_at 1 jobs --json
                tbon_at 0 shutdown
                wait
                """);

        assertThat(result.lines())
                .startsWith("exit 7", "done on node2", "done on node3", "up on node2", "up on node3", "exit 7");
        assertThat(result.stdout()).contains("\"state\":\"ended\",\"exit_code\":7,", "\"command\":\"./gated 7\"");
    }

    @Test
    void aDaemonThatWasCutOffStartsAfreshByItself() {
        Result result = run("""
                LIST='node[0-1]' OPTIONS='--lost-after 2s'
                start_daemon 0; start_daemon 1
                await_daemons 0 1
                kill -STOP $(<pid.1)
                await tree_is -:running 0:lost
                kill -CONT $(<pid.1)
                await tree_is -:running 0:running
                tbon_at 0 run --brokers 1 hostname
                tbon_at 0 shutdown
                wait
                cat log.1
                """);

        assertThat(result.stdout()).startsWith("node1\n").contains("starts afresh");
    }

    @Test
    void commandsThatLookAnswerAndNameWhoIsSilentEvenIfThatIsTheRoot() {
        Result result = run("""
                LIST='node[0-2]' OPTIONS='--lost-after 1h'
                for n in 0 1 2; do start_daemon $n; done
                await_daemons 0 1 2
                id=$(tbon_at 0 run --detach --brokers 1-2 ./gated 0)
                await files_exist 2 'rank.*'
                exec 2>&1
                kill -STOP $(<pid.2)
                tbon_at 0 status --json | grep -o '"responding":[a-z]*' | xargs
                tbon_at 0 ps $id | awk 'NR > 1 { print $3 }' | xargs
                tbon_at 0 metrics >/dev/null
                kill -CONT $(<pid.2)
                kill -STOP $(<pid.0)
                tbon_at 1 status >/dev/null
                tbon_at 1 logs | grep -o 'the root did not answer'
                tbon_at 0 status 2>errors || echo "exit $? $(grep -o 'does not answer' errors)"
                tbon_at 1 run --brokers 2 -n 1 echo late >late 2>waiting &
                await test -s waiting
                kill -CONT $(<pid.0)
                wait $!
                cat waiting late
                touch go
                tbon_at 0 shutdown
                wait
                """);

        assertThat(result.lines())
                .containsExactly(
                        "tbon: no answer from node2",
                        "responding:true responding:true responding:false",
                        "tbon: no answer from node2",
                        "running silent",
                        "tbon: no answer from node2",
                        "tbon: no answer from node0, the root, so hosts beyond it cannot be asked",
                        "the root did not answer",
                        "exit 125 does not answer",
                        "tbon: the root does not answer; what needs it waits until it does",
                        "late");
    }

    @Test
    void aDaemonWhoseLogIsFullStillRunsJobs() {
        Result result = run("""
                LIST='node[0-1]'
                start_daemon 0
                ln -s /dev/full uri.1; ln -s /dev/full log.1
                start_daemon 1
                await_daemons 0
                await tree_is -:running 0:running
                tbon_at 0 run --brokers 1 hostname
                tbon_at 0 shutdown
                wait ${waiters[1]}
                """);

        assertThat(result.lines()).containsExactly("node1");
    }

    @Test
    void anInstanceStartedOverSshGrowsAndShrinkWaitsForTheJob() {
        Result result = run("""
                instance --hosts 'node[0-1]' --fanout 1
                tbon grow --hosts node2:2
                tbon run hostname | sort | xargs
                id=$(tbon run --detach --brokers 2 -n 1 ./gated 0)
                await files_exist 1 'rank.*'
                "$TBON" shrink --hosts node2 &
                shrink=$!
                avoided() { [[ $(tbon run hostname) != *node2* ]]; }
                await avoided
                kill -0 $shrink
                touch go
                wait $shrink
                tbon attach $id
                broker 2 3
                await is_clean node2
                tbon grow --hosts node2
                broker 2 3
                tbon shutdown
                wait $root
                """);

        assertThat(result.lines())
                .containsExactly("node0 node1 node2 node2", "up on node2", "done on node2", "offline", "running");
    }

    @Test
    void aQuorumStartsWithoutAHostThatRefusesLoginsWhichGrowNamesAndLaterAdds() {
        Result result = run("""
                on node2 nft 'add table inet faults; add chain inet faults in { type filter hook input priority 0; };
                              add rule inet faults in tcp dport 22 reject with tcp reset'
                instance --hosts 'node[0-2]' --quorum 2 2>errors
                tbon status | awk '$1 == 2 { print $3, $5 }'
                tbon grow --hosts node2 2>&1 || echo "exit $?"
                on node2 nft flush ruleset
                tbon grow --hosts node2
                tbon run hostname | sort | xargs
                tbon shutdown
                wait $root
                """);

        assertThat(result.lines()).startsWith("offline node2").endsWith("exit 125", "node0 node1 node2");
        assertThat(result.stdout()).contains("tbon: node2 (broker 2): cannot log in with ssh");
    }

    @Test
    void aDetachedJobIsAttachedOverSshAgainAfterItsClientWasKilled() {
        Result result = run("""
                instance --hosts node0
                id=$(tbon run --detach ./gated 6)
                export TBON_URI=ssh://node0${TBON_URI#unix://}
                on node1 "$TBON" attach $id >first &
                await test -s first
                kill -KILL $!
                await is_clean node1
                touch go
                on node1 "$TBON" attach $id 2>errors || echo "exit $?"
                on node1 "$TBON" jobs --uri ssh://node0/nowhere 2>&1 || echo "exit $?"
                on node1 "$TBON" request 0 tbon-instance.duration READY --raw | wc -c
                on node1 "$TBON" shutdown
                wait $root
                """);

        assertThat(result.lines())
                .containsExactly(
                        "up on node0",
                        "done on node0",
                        "exit 6",
                        "tbon: cannot reach the instance at ssh://node0/nowhere: nothing listens there, or its sshd forwards no Unix sockets",
                        "exit 125",
                        "8");
    }

    private static Result run(String script) {
        return CLUSTER.run(
                        "source \"$1\"\n" + script,
                        Checkout.file("tbon-cli/src/test/resources/io/tbon/cli/cluster/daemons.sh"))
                .succeeded();
    }
}
