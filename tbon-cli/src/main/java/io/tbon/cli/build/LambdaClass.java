package io.tbon.cli.build;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SUPER;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.V1_8;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.InstructionAdapter;
import org.objectweb.asm.commons.Method;

/**
 * One class for all the lambdas that have one shape, since each class takes time to load and room in the start-up archive. An object holds
 * what was captured, and the number of the body to call.
 */
final class LambdaClass {
    private static final Type OBJECT = Type.getType(Object.class);

    /** The package, the interface, its method as it is declared, and what is captured: objects and primitives. */
    record Shape(String packageName, Type implemented, Method method, List<Type> captured) {}

    private final Type self;
    private final Shape shape;
    /** What was captured, and then the number. */
    private final Type[] fields;

    private final List<PlainLambda> lambdas = new ArrayList<>();

    LambdaClass(String name, Shape shape) {
        self = Type.getObjectType(name);
        this.shape = shape;
        fields = shape.captured().toArray(new Type[shape.captured().size() + 1]);
        fields[fields.length - 1] = Type.INT_TYPE;
    }

    String name() {
        return self.getInternalName();
    }

    /** Adds a lambda, and writes the call that makes its object from what is on the stack. */
    void add(PlainLambda lambda, MethodVisitor caller) {
        new InstructionAdapter(caller).iconst(lambdas.size());
        caller.visitMethodInsn(
                INVOKESTATIC, name(), factory().getName(), factory().getDescriptor(), false);
        lambdas.add(lambda);
    }

    byte[] write() {
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        String[] interfaces = {shape.implemented().getInternalName()};
        out.visit(V1_8, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC, name(), null, OBJECT.getInternalName(), interfaces);
        writeConstructor(out);
        GeneratorAdapter factory = new GeneratorAdapter(ACC_STATIC, factory(), null, null, out);
        if (shape.captured().isEmpty()) {
            writeConstants(out, factory);
        } else {
            construct(factory, factory::loadArgs);
        }
        end(factory);
        writeDispatch(new GeneratorAdapter(ACC_PUBLIC, shape.method(), null, null, out));
        return out.toByteArray();
    }

    private void writeConstructor(ClassWriter out) {
        GeneratorAdapter code = new GeneratorAdapter(ACC_PRIVATE, constructor(), null, null, out);
        code.loadThis();
        code.invokeConstructor(OBJECT, Method.getMethod("void <init>()"));
        for (int i = 0; i < fields.length; i++) {
            out.visitField(ACC_PRIVATE | ACC_FINAL, "field" + i, fields[i].getDescriptor(), null, null);
            code.loadThis();
            code.loadArg(i);
            code.putField(self, "field" + i, fields[i]);
        }
        end(code);
    }

    /** One that captures nothing is made once, as the JVM would make it. */
    private void writeConstants(ClassWriter out, GeneratorAdapter factory) {
        Type array = Type.getType("[" + self.getDescriptor());
        out.visitField(ACC_PRIVATE | ACC_STATIC | ACC_FINAL, "ALL", array.getDescriptor(), null, null);
        GeneratorAdapter once = new GeneratorAdapter(ACC_STATIC, Method.getMethod("void <clinit>()"), null, null, out);
        once.push(lambdas.size());
        once.newArray(self);
        for (int i = 0; i < lambdas.size(); i++) {
            int number = i;
            once.dup();
            once.push(number);
            construct(once, () -> once.push(number));
            once.arrayStore(self);
        }
        once.putStatic(self, "ALL", array);
        end(once);
        factory.getStatic(self, "ALL", array);
        factory.loadArg(0);
        factory.arrayLoad(self);
    }

    private void writeDispatch(GeneratorAdapter code) {
        for (int i = 0; i < fields.length; i++) {
            if (i == fields.length - 1) {
                code.loadArgs();
            }
            code.loadThis();
            code.getField(self, "field" + i, fields[i]);
        }
        Label[] cases = lambdas.stream().map(lambda -> new Label()).toArray(Label[]::new);
        code.visitTableSwitchInsn(0, cases.length - 1, cases[0], cases);
        for (int i = 0; i < cases.length; i++) {
            code.mark(cases[i]);
            lambdas.get(i).callBody(code);
            code.returnValue();
        }
        code.endMethod();
    }

    private void construct(GeneratorAdapter code, Runnable loadFields) {
        code.newInstance(self);
        code.dup();
        loadFields.run();
        code.invokeConstructor(self, constructor());
    }

    private Method constructor() {
        return new Method("<init>", Type.VOID_TYPE, fields);
    }

    private Method factory() {
        return new Method("of", shape.implemented(), fields);
    }

    private static void end(GeneratorAdapter code) {
        code.returnValue();
        code.endMethod();
    }
}
