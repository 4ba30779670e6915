package io.tbon.cli.build;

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
import org.objectweb.asm.Handle;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** One lambda or method reference. Its body is a static method that is added to the class around it, from where a private target can be reached. */
final class PlainLambda {
    static final String BOOTSTRAP = "java/lang/invoke/LambdaMetafactory.metafactory";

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

    final LambdaClass.Shape shape;
    final Method body;

    private final String owner;
    private final boolean ownerIsInterface;
    /** The types of what is captured, and then the method's, with the type variables filled in. */
    private final List<Type> specific = new ArrayList<>();

    private final Handle target;

    /** The call site is named after the interface's method, takes what is captured, and returns the interface. */
    PlainLambda(String owner, boolean ownerIsInterface, String bodyName, Method callSite, Object[] constants) {
        this.owner = owner;
        this.ownerIsInterface = ownerIsInterface;
        Method erased = new Method(callSite.getName(), ((Type) constants[0]).getDescriptor());
        target = (Handle) constants[1];
        specific.addAll(List.of(callSite.getArgumentTypes()));
        List<Type> captured =
                specific.stream().map(type -> isPrimitive(type) ? type : OBJECT).toList();
        specific.addAll(List.of(((Type) constants[2]).getArgumentTypes()));
        shape = new LambdaClass.Shape(
                owner.substring(0, owner.lastIndexOf('/') + 1), callSite.getReturnType(), erased, captured);
        Type[] parameters = Stream.concat(captured.stream(), Stream.of(erased.getArgumentTypes()))
                .toArray(Type[]::new);
        body = new Method(bodyName, erased.getReturnType(), parameters);
    }

    void callBody(GeneratorAdapter code) {
        code.visitMethodInsn(INVOKESTATIC, owner, body.getName(), body.getDescriptor(), ownerIsInterface);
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
            code.loadArg(i);
            convert(code, given[i], specific.get(i));
            convert(code, specific.get(i), wanted.get(i));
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
        code.returnValue();
        code.endMethod();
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
}
