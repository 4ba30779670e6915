package io.tbon.pmi.internal.libpmix;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Calls the table's functions as libpmix would. */
class UpcallTableTest {
    private static final int FENCE_SLOT = 3;

    /** So large that malloc maps it by itself, and free unmaps it. */
    private static final long BLOCK_BYTES = 256L << 20;

    private static final long PAGE_MASK = ~0xFFFFL;
    private static final int MS_ASYNC = 1;

    @Test
    void aFencesDataIsFreed() {
        UpcallTable upcalls = new UpcallTable(new PmixLink(call -> new CompletableFuture<>()), Set.of("job"));
        Function fence = Function.getFunction(upcalls.table().getPointer((long) FENCE_SLOT * Native.POINTER_SIZE));
        long data = Native.malloc(BLOCK_BYTES);
        byte[] members = Layouts.proc(new PmixProc("job", PmixProc.ALL_RANKS));
        assertThat(isMapped(data + BLOCK_BYTES / 2)).isTrue();

        int status = fence.invokeInt(new Object[] {members, 1L, null, 0L, new Pointer(data), 16L, null, null});

        assertThat(status).isEqualTo(PmixStatus.SUCCESS);
        assertThat(isMapped(data + BLOCK_BYTES / 2)).isFalse();
    }

    private static boolean isMapped(long address) {
        return Libpmix.libc("msync", address & PAGE_MASK, 1L, MS_ASYNC) == 0;
    }
}
