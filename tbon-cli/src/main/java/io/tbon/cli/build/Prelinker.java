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
import java.time.LocalDateTime;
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
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Rewrites one class, so that each invokedynamic of a kind that it knows calls a static method instead. It also applies {@link SparseControlFile},
 * and drops the names of local variables, which every process would map. */
public final class Prelinker extends ClassVisitor {
    /** The jars on the path of a start. */
    static final String JARS = "{tbon,pmi-server,aeron-client,aeron-driver,agrona,commons-cli}*.jar";

    private static final String SUFFIX = ".class";

    private final List<Runnable> additions = new ArrayList<>();
    private final Map<LambdaClass.Shape, LambdaClass> lambdas;
    private String owner = "";
    private boolean isInterface;

    private Prelinker(ClassVisitor next, Map<LambdaClass.Shape, LambdaClass> lambdas) {
        super(ASM9, next);
        this.lambdas = lambdas;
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

    /** Takes files by their paths, and returns them with the classes that their lambdas have become. */
    static Map<String, byte[]> rewrite(Map<String, byte[]> files) {
        Map<String, byte[]> rewritten = new LinkedHashMap<>(files);
        Map<LambdaClass.Shape, LambdaClass> lambdas = new LinkedHashMap<>();
        files.forEach((path, bytes) -> {
            if (path.endsWith(SUFFIX) && !path.startsWith("META-INF/")) {
                ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
                new ClassReader(bytes).accept(new Prelinker(writer, lambdas), 0);
                rewritten.put(path, writer.toByteArray());
            }
        });
        lambdas.values().forEach(made -> rewritten.put(made.name() + SUFFIX, made.write()));
        return rewritten;
    }

    private static void rewrite(Path jar) throws IOException {
        Path fresh = Path.of(jar + ".new");
        try (ZipFile in = new ZipFile(jar.toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(fresh))) {
            Map<String, byte[]> files = new LinkedHashMap<>();
            for (ZipEntry entry : Collections.list(in.entries())) {
                files.put(entry.getName(), in.getInputStream(entry).readAllBytes());
            }
            LocalDateTime built = in.entries().nextElement().getTimeLocal();
            for (Map.Entry<String, byte[]> file : rewrite(files).entrySet()) {
                ZipEntry entry = new ZipEntry(file.getKey());
                entry.setTimeLocal(built);
                out.putNextEntry(entry);
                out.write(file.getValue());
            }
        }
        Files.move(fresh, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    @Override
    public void visit(
            int format, int access, String name, @Nullable String signature, String parent, String[] interfaces) {
        owner = name;
        isInterface = (access & ACC_INTERFACE) != 0;
        super.visit(format, access, name, signature, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
        return new MethodVisitor(ASM9, super.visitMethod(access, name, descriptor, signature, thrown)) {
            @Override
            public void visitLocalVariable(
                    String local, String type, @Nullable String generic, Label from, Label to, int slot) {}

            @Override
            public void visitMethodInsn(int opcode, String type, String called, String types, boolean ofInterface) {
                if (owner.equals(PlainUuid.CALLER) && called.equals(PlainUuid.METHOD)) {
                    Method plain = new Method("linked$" + additions.size(), types);
                    additions.add(() -> PlainUuid.write(add(plain)));
                    super.visitMethodInsn(INVOKESTATIC, owner, plain.getName(), types, isInterface);
                } else if (SparseControlFile.isMappedBy(owner, called, types)) {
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
                    PlainLambda lambda =
                            new PlainLambda(owner, isInterface, plain.getName(), new Method(called, types), constants);
                    String className = owner + "$$Lambda" + additions.size();
                    lambdas.computeIfAbsent(lambda.shape, shape -> new LambdaClass(className, shape))
                            .add(lambda, mv);
                    additions.add(() -> lambda.writeBody(add(lambda.body)));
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
