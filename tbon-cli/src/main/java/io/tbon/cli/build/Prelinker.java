package io.tbon.cli.build;

import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Rewrites one class, so that each invokedynamic of a kind that it knows calls a static method instead. It also applies {@link SparseControlFile}. */
public final class Prelinker extends ClassVisitor {
    /** The jars on the path of a start. */
    static final String JARS = "{tbon,pmi-server,aeron-client,aeron-driver,agrona,commons-cli}*.jar";

    private static final String SUFFIX = ".class";

    private final List<Runnable> additions = new ArrayList<>();
    private final Map<String, byte[]> classes = new LinkedHashMap<>();
    private String owner = "";
    private int version;
    private boolean isInterface;
    private boolean changed;

    private Prelinker(ClassVisitor next) {
        super(ASM9, next);
    }

    /** Takes the directory of the jars. */
    public static void main(String[] arguments) throws IOException {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(Path.of(arguments[0]), JARS)) {
            List<Path> jars = new ArrayList<>();
            found.forEach(jars::add);
            for (Path jar : jars) {
                rewrite(jar);
            }
        }
    }

    /** Returns the class, and those that its lambdas have become, by their internal names. */
    static Map<String, byte[]> rewrite(byte[] original) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        Prelinker linker = new Prelinker(writer);
        new ClassReader(original).accept(linker, 0);
        linker.classes.put(
                linker.owner, linker.additions.isEmpty() && !linker.changed ? original : writer.toByteArray());
        return linker.classes;
    }

    private static void rewrite(Path jar) throws IOException {
        Path fresh = Path.of(jar + ".new");
        try (ZipFile in = new ZipFile(jar.toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(fresh))) {
            for (ZipEntry entry : Collections.list(in.entries())) {
                byte[] bytes = in.getInputStream(entry).readAllBytes();
                if (entry.getName().endsWith(SUFFIX) && !entry.getName().startsWith("META-INF/")) {
                    for (Map.Entry<String, byte[]> made : rewrite(bytes).entrySet()) {
                        put(out, made.getKey() + SUFFIX, made.getValue(), entry);
                    }
                } else {
                    put(out, entry.getName(), bytes, entry);
                }
            }
        }
        Files.move(fresh, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    private static void put(ZipOutputStream out, String name, byte[] bytes, ZipEntry source) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(source.getTimeLocal());
        out.putNextEntry(entry);
        out.write(bytes);
    }

    @Override
    public void visit(
            int format, int access, String name, @Nullable String signature, String parent, String[] interfaces) {
        owner = name;
        version = format;
        isInterface = (access & ACC_INTERFACE) != 0;
        super.visit(format, access, name, signature, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
        return new MethodVisitor(ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
            @Override
            public void visitMethodInsn(int opcode, String type, String called, String types, boolean ofInterface) {
                if (owner.equals(PlainUuid.CALLER) && called.equals(PlainUuid.METHOD)) {
                    Method plain = new Method("linked$" + additions.size(), types);
                    additions.add(() -> PlainUuid.write(add(plain)));
                    super.visitMethodInsn(INVOKESTATIC, owner, plain.getName(), types, isInterface);
                } else if (SparseControlFile.isMappedBy(owner, called, types)) {
                    changed = true;
                    SparseControlFile.map(mv, type, called);
                } else {
                    super.visitMethodInsn(opcode, type, called, types, ofInterface);
                }
            }

            @Override
            public void visitInvokeDynamicInsn(String called, String types, Handle bootstrap, Object... constants) {
                Method plain = new Method("linked$" + additions.size(), types);
                String kind = bootstrap.getOwner() + "." + bootstrap.getName();
                if (kind.equals(PlainLambda.BOOTSTRAP)) {
                    PlainLambda lambda = new PlainLambda(owner, additions.size(), called, types, constants);
                    classes.put(lambda.name(), lambda.writeClass(version, isInterface));
                    additions.add(() -> lambda.writeBody(add(lambda.body())));
                    super.visitMethodInsn(INVOKESTATIC, lambda.name(), PlainLambda.FACTORY, types, false);
                    return;
                } else if (kind.equals(PlainConcatenation.BOOTSTRAP) && constants.length == 1) {
                    additions.add(() -> PlainConcatenation.write(add(plain), (String) constants[0]));
                } else if (kind.equals(PlainRecord.BOOTSTRAP) && !called.equals("toString")) {
                    additions.add(() -> PlainRecord.write(add(plain), called, constants));
                } else {
                    super.visitInvokeDynamicInsn(called, types, bootstrap, constants);
                    return;
                }
                super.visitMethodInsn(INVOKESTATIC, owner, plain.getName(), types, isInterface);
            }
        };
    }

    @Override
    public void visitEnd() {
        additions.forEach(Runnable::run);
        super.visitEnd();
    }

    /** A lambda's class must reach the method, and an interface has none that only its package sees. */
    private GeneratorAdapter add(Method method) {
        int access = ACC_STATIC | ACC_SYNTHETIC | (isInterface ? ACC_PUBLIC : 0);
        return new GeneratorAdapter(access, method, null, (Type[]) null, cv);
    }
}
