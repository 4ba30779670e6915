package io.tbon.pmi.internal.pmix;

import static io.tbon.pmi.internal.libpmix.PmixInfo.flag;
import static io.tbon.pmi.internal.libpmix.PmixInfo.nested;
import static io.tbon.pmi.internal.libpmix.PmixInfo.rank;
import static io.tbon.pmi.internal.libpmix.PmixInfo.text;
import static io.tbon.pmi.internal.libpmix.PmixInfo.uint16;
import static io.tbon.pmi.internal.libpmix.PmixInfo.uint32;

import io.tbon.pmi.JobAttributes;
import io.tbon.pmi.RankMap;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What libpmix is told of a job, under the PMIx standard's keys. */
record JobDescription(
        String namespace,
        RankMap map,
        JobAttributes attributes,
        Nodes nodes,
        String directory,
        Map<Integer, String> localities,
        boolean oversubscribed) {
    List<PmixInfo> describe() {
        int apps = map.appOf(map.size() - 1) + 1;
        String[] names = nodes.names();
        List<PmixInfo> job = new ArrayList<>(List.of(
                text("pmix.jobid", namespace),
                uint32("pmix.job.size", map.size()),
                uint32("pmix.univ.size", attributes.universeSize()),
                uint32("pmix.max.size", attributes.universeSize()),
                uint32("pmix.job.napps", apps),
                text("pmix.tmpdir", directory),
                text("pmix.nsdir", directory),
                flag("pmix.tdir.rmclean"),
                text("pmix.nmap", String.join(",", names)),
                text("pmix.pmap", nodes.ranksByNode())));
        if (attributes.spawned()) {
            job.add(flag("pmix.spawned"));
        }
        if (oversubscribed) {
            job.add(flag("pmix.ndosub"));
        }
        if (apps == 1) {
            job.add(uint32("pmix.appnum", 0));
        } else {
            describeApps(job);
        }
        if (apps > 1 || !localities.isEmpty()) {
            describeRanks(names, job);
        }
        return job;
    }

    private void describeApps(List<PmixInfo> job) {
        int first = 0;
        for (int next = 1; next <= map.size(); next++) {
            if (next == map.size() || map.appOf(next) != map.appOf(first)) {
                List<PmixInfo> app = List.of(
                        uint32("pmix.appnum", map.appOf(first)),
                        uint32("pmix.app.size", next - first),
                        rank("pmix.aldr", first));
                job.add(nested("pmix.app.arr", app));
                first = next;
            }
        }
    }

    /** Once told anything of a rank, libpmix no longer works out the rest from the maps. */
    private void describeRanks(String[] names, List<PmixInfo> job) {
        int[] seenOnNode = new int[nodes.count()];
        int appStart = 0;
        for (int rank = 0; rank < map.size(); rank++) {
            int node = nodes.nodeOf(rank);
            appStart = map.appOf(rank) == map.appOf(appStart) ? appStart : rank;
            List<PmixInfo> one = new ArrayList<>(List.of(
                    rank("pmix.rank", rank),
                    rank("pmix.grank", rank),
                    uint32("pmix.appnum", map.appOf(rank)),
                    rank("pmix.apprank", rank - appStart),
                    uint16("pmix.lrank", seenOnNode[node]),
                    uint16("pmix.nrank", seenOnNode[node]++),
                    uint32("pmix.nodeid", node),
                    text("pmix.hname", names[node])));
            String locality = localities.get(rank);
            if (locality != null) {
                one.add(text("pmix.locstr", locality));
            }
            job.add(nested("pmix.pdata", one));
        }
    }
}
