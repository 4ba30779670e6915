package io.tbon.cli.build;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.H_INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;
import static org.objectweb.asm.Opcodes.H_INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.H_NEWINVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * One lambda or method reference as a class. That holds what was captured, and calls a static method that is added to the
 * class around it, its body, from where a private target can be reached.
 */
final class PlainLambda {
    static final String BOOTSTRAP = "java/lang/invoke/LambdaMetafactory.metafactory";
    static final String FACTORY = "of";

    private static final Type OBJECT = Type.getType(Object.class);
    private static final Map<Type, Type> UNBOXED = Map.of(
            Type.getType(Boolean.class), Type.BOOLEAN_TYPE,
            Type.getType(Character.class), Type.CHAR_TYPE,
            Type.getType(Byte.class), Type.BYTE_TYPE,
            Type.getType(Short.class), Type.SHORT_TYPE,
            Type.getType(Integer.class), Type.INT_TYPE,
            Type.getType(Long.class), Type.LONG_TYPE,
            Type.getType(Float.class), Type.FLOAT_TYPE,
            Type.getType(Double.class), Type.DOUBLE_TYPE);

    private final String owner;
    private final Type self;
    private final Method factory;
    private final Type[] captured;

    /** The interface's method as it is declared. */
    private final Method erased;

    /** Its type with the type variables filled in. */
    private final Type specific;

    private final Handle target;
    private final Method body;

    PlainLambda(String owner, int number, String methodName, String factoryTypes, Object[] constants) {
        this.owner = owner;
        self = Type.getObjectType(owner + "$$Lambda" + number);
        factory = new Method(FACTORY, factoryTypes);
        captured = factory.getArgumentTypes();
        erased = new Method(methodName, ((Type) constants[0]).getDescriptor());
        target = (Handle) constants[1];
        specific = (Type) constants[2];
        Type[] parameters = Stream.concat(Stream.of(captured), Stream.of(erased.getArgumentTypes()))
                .toArray(Type[]::new);
        body = new Method("linked$" + number, erased.getReturnType(), parameters);
    }

    String name() {
        return self.getInternalName();
    }

    Method body() {
        return body;
    }

    byte[] writeClass(int version, boolean ownerIsInterface) {
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {factory.getReturnType().getInternalName()};
        out.visit(version, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC, name(), null, OBJECT.getInternalName(), interfaces);
        writeConstructor(out);
        writeFactory(out);
        GeneratorAdapter code = new GeneratorAdapter(ACC_PUBLIC, erased, null, null, out);
        for (int i = 0; i < captured.length; i++) {
            code.loadThis();
            code.getField(self, "captured" + i, captured[i]);
        }
        code.loadArgs();
        code.visitMethodInsn(INVOKESTATIC, owner, body.getName(), body.getDescriptor(), ownerIsInterface);
        end(code);
        return out.toByteArray();
    }

    void writeBody(GeneratorAdapter code) {
        Type targetClass = Type.getObjectType(target.getOwner());
        Type result = Type.getReturnType(target.getDesc());
        List<Type> wanted = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
        if (target.getTag() == H_NEWINVOKESPECIAL) {
            code.newInstance(targetClass);
            code.dup();
            result = targetClass;
        } else if (target.getTag() != H_INVOKESTATIC) {
            wanted.add(0, targetClass);
        }
        Type[] given = body.getArgumentTypes();
        for (int i = 0; i < given.length; i++) {
            Type actual = i < captured.length ? given[i] : specific.getArgumentTypes()[i - captured.length];
            code.loadArg(i);
            convert(code, given[i], actual);
            convert(code, actual, wanted.get(i));
        }
        int opcode =
                switch (target.getTag()) {
                    case H_INVOKESTATIC -> INVOKESTATIC;
                    case H_INVOKEVIRTUAL -> INVOKEVIRTUAL;
                    case H_INVOKEINTERFACE -> INVOKEINTERFACE;
                    default -> INVOKESPECIAL;
                };
        code.visitMethodInsn(opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        // A method may return void with a value left on its stack.
        if (!body.getReturnType().equals(Type.VOID_TYPE)) {
            convert(code, result, body.getReturnType());
        }
        end(code);
    }

    private void writeConstructor(ClassWriter out) {
        GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor(), null, null, out);
        code.loadThis();
        code.invokeConstructor(OBJECT, Method.getMethod("void <init>()"));
        for (int i = 0; i < captured.length; i++) {
            out.visitField(ACC_PRIVATE | ACC_FINAL, "captured" + i, captured[i].getDescriptor(), null, null);
            code.loadThis();
            code.loadArg(i);
            code.putField(self, "captured" + i, captured[i]);
        }
        end(code);
    }

    /** One that captures nothing is made once, as the JVM would make it. */
    private void writeFactory(ClassWriter out) {
        GeneratorAdapter code = new GeneratorAdapter(ACC_STATIC, factory, null, null, out);
        if (captured.length > 0) {
            construct(code);
        } else {
            out.visitField(ACC_PRIVATE | ACC_STATIC | ACC_FINAL, "ONLY", self.getDescriptor(), null, null);
            GeneratorAdapter once =
                    new GeneratorAdapter(ACC_STATIC, Method.getMethod("void <clinit>()"), null, null, out);
            construct(once);
            once.putStatic(self, "ONLY", self);
            end(once);
            code.getStatic(self, "ONLY", self);
        }
        end(code);
    }

    private void construct(GeneratorAdapter code) {
        code.newInstance(self);
        code.dup();
        code.loadArgs();
        code.invokeConstructor(self, constructor());
    }

    private Method constructor() {
        return new Method("<init>", Type.VOID_TYPE, captured);
    }

    private static void convert(GeneratorAdapter code, Type from, Type to) {
        if (isPrimitive(from) && isPrimitive(to)) {
            code.cast(from, to);
        } else if (isPrimitive(from)) {
            code.valueOf(from);
        } else if (isPrimitive(to)) {
            Type unboxed = UNBOXED.getOrDefault(from, to);
            code.unbox(unboxed);
            code.cast(unboxed, to);
        } else if (!from.equals(to)) {
            code.checkCast(to);
        }
    }

    private static boolean isPrimitive(Type type) {
        return type.getSort() < Type.ARRAY;
    }

    private static void end(GeneratorAdapter code) {
        code.returnValue();
        code.endMethod();
    }
}
