package io.tbon.cli.build;

import static org.objectweb.asm.Opcodes.F_NEW;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** A record's {@code equals} and {@code hashCode}, with the results that the JDK's own have. */
final class PlainRecord {
    static final String BOOTSTRAP = "java/lang/runtime/ObjectMethods.bootstrap";

    private static final Type OBJECTS = Type.getType(Objects.class);
    private static final Type OBJECT = Type.getType(Object.class);

    private PlainRecord() {}

    /** The constants are the record's class, the names of its fields, and then a getter of each. */
    static void write(GeneratorAdapter code, String method, Object[] constants) {
        List<Handle> fields =
                Arrays.stream(constants).skip(2).map(Handle.class::cast).toList();
        if (method.equals("equals")) {
            writeEquals(code, (Type) constants[0], fields);
        } else {
            writeHashCode(code, (Type) constants[0], fields);
        }
        code.returnValue();
        code.endMethod();
    }

    private static void writeEquals(GeneratorAdapter code, Type record, List<Handle> fields) {
        Label different = code.newLabel();
        code.loadArg(1);
        code.instanceOf(record);
        code.ifZCmp(GeneratorAdapter.EQ, different);
        for (Handle field : fields) {
            Type type = Type.getType(field.getDesc());
            for (int side = 0; side < 2; side++) {
                code.loadArg(side);
                code.checkCast(record);
                code.getField(record, field.getName(), type);
            }
            if (type.getSort() >= Type.ARRAY) {
                code.invokeStatic(OBJECTS, new Method("equals", Type.BOOLEAN_TYPE, new Type[] {OBJECT, OBJECT}));
                code.ifZCmp(GeneratorAdapter.EQ, different);
            } else {
                code.invokeStatic(wrapperOf(type), new Method("compare", Type.INT_TYPE, new Type[] {type, type}));
                code.ifZCmp(GeneratorAdapter.NE, different);
            }
        }
        code.push(true);
        code.returnValue();
        code.mark(different);
        code.visitFrame(F_NEW, 2, new Object[] {record.getInternalName(), OBJECT.getInternalName()}, 0, new Object[0]);
        code.push(false);
    }

    private static void writeHashCode(GeneratorAdapter code, Type record, List<Handle> fields) {
        code.push(0);
        for (Handle field : fields) {
            Type type = Type.getType(field.getDesc());
            boolean isObject = type.getSort() >= Type.ARRAY;
            code.push(31);
            code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
            code.loadArg(0);
            code.getField(record, field.getName(), type);
            code.invokeStatic(
                    isObject ? OBJECTS : wrapperOf(type),
                    new Method("hashCode", Type.INT_TYPE, new Type[] {isObject ? OBJECT : type}));
            code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
        }
    }

    private static Type wrapperOf(Type primitive) {
        String name =
                switch (primitive.getSort()) {
                    case Type.INT -> "integer";
                    case Type.CHAR -> "character";
                    default -> primitive.getClassName();
                };
        return Type.getObjectType("java/lang/" + Character.toUpperCase(name.charAt(0)) + name.substring(1));
    }
}
