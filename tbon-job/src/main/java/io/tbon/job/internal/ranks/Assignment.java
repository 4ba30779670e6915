package io.tbon.job.internal.ranks;

import io.tbon.job.Affinity;
import io.tbon.job.JobSpec;
import io.tbon.job.Resource;
import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.RankMap;
import java.util.List;

/**
 * What one process has to do for a job. Any thread may read it.
 *
 * @param id the number of these ranks' world, which is the job's unless they are spawned
 * @param job the job's number
 * @param firstRank the job's number for the world's rank 0, by which output and the leader know it
 * @param spec what to run
 * @param map where all the ranks are
 * @param spaces the key space of each of this process's brokers that has ranks
 * @param onCallersHost whether the job's caller is on this host, so that its devices are this host's
 * @param windowBytes how much output may be on its way to the leader
 * @param gpus the places in this host's list of GPUs that its ranks are to have, or none for the first
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares or changes it.
public record Assignment(
        long id,
        long job,
        int firstRank,
        JobSpec spec,
        RankMap map,
        List<KeySpace> spaces,
        boolean onCallersHost,
        int windowBytes,
        int[] gpus) {
    JobAttributes attributes() {
        return spaces.get(0).attributes();
    }

    /** Returns the slots that the ranks in this process hold, for an instance that one of them starts. A bound core counts as one. */
    int slots() {
        Affinity affinity = spec.placement().affinity();
        int ranks = 0;
        for (KeySpace space : spaces) {
            ranks += space.ranks().size();
        }
        return ranks * (affinity.shareKind() == Resource.CORE ? affinity.shareSize() : 1);
    }

    /** Returns this host's name in the instance. */
    String host() {
        return spaces.get(0).hostOf(broker());
    }

    /** Returns one of this process's brokers that has ranks. */
    int broker() {
        return map.brokerOf(spaces.get(0).ranks().get(0).id());
    }
}
