package io.tbon.job;

import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/** Packs a list of slots as pairs of a broker and a count. Every job carries its instance's list, and is copied on its way through the table. */
final class SlotRuns {
    private SlotRuns() {}

    static int[] pack(int[] brokerOfSlot) {
        IntArrayList runs = new IntArrayList();
        for (int first = 0, end = 0; first < brokerOfSlot.length; first = end) {
            while (end < brokerOfSlot.length && brokerOfSlot[end] == brokerOfSlot[first]) {
                end++;
            }
            runs.addInt(brokerOfSlot[first]);
            runs.addInt(end - first);
        }
        return runs.toIntArray();
    }

    static int[] unpack(int[] runs) {
        int slots = 0;
        for (int i = 1; i < runs.length; i += 2) {
            slots += runs[i];
        }
        int[] brokerOfSlot = new int[slots];
        for (int i = 1, first = 0; i < runs.length; first += runs[i], i += 2) {
            Arrays.fill(brokerOfSlot, first, first + runs[i], runs[i - 1]);
        }
        return brokerOfSlot;
    }
}
