package io.tbon.cli.build;

import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import org.objectweb.asm.MethodVisitor;

/** Keeps Aeron's driver from touching every page of its new control file. TBON takes the pages that it needs, and frees the rest. */
final class SparseControlFile {
    private SparseControlFile() {}

    static boolean isMappedBy(String caller, String called, String types) {
        return caller.equals("io/aeron/driver/MediaDriver$Context")
                && called.equals("mapNewFile")
                && types.equals("(Ljava/io/File;J)Ljava/nio/MappedByteBuffer;");
    }

    /** Calls the method of the same name that takes whether to touch them. */
    static void map(MethodVisitor code, String holder, String called) {
        code.visitInsn(ICONST_0);
        code.visitMethodInsn(INVOKESTATIC, holder, called, "(Ljava/io/File;JZ)Ljava/nio/MappedByteBuffer;", false);
    }
}
