package io.tbon.cli.build;

import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** A concatenation of strings, by a StringBuilder. TBON's own code is compiled that way, and its libraries' is not. */
final class PlainConcatenation {
    static final String BOOTSTRAP = "java/lang/invoke/StringConcatFactory.makeConcatWithConstants";

    private static final Type BUILDER = Type.getType(StringBuilder.class);
    private static final Type STRING = Type.getType(String.class);
    private static final char ARGUMENT = '\1';

    private PlainConcatenation() {}

    /** The recipe is text with a mark for each argument. */
    static void write(GeneratorAdapter code, String recipe) {
        code.newInstance(BUILDER);
        code.dup();
        code.invokeConstructor(BUILDER, Method.getMethod("void <init>()"));
        String[] texts = recipe.split(String.valueOf(ARGUMENT), -1);
        for (int i = 0; i < texts.length; i++) {
            if (i > 0) {
                code.loadArg(i - 1);
                append(code, code.getArgumentTypes()[i - 1]);
            }
            if (!texts[i].isEmpty()) {
                code.push(texts[i]);
                append(code, STRING);
            }
        }
        code.invokeVirtual(BUILDER, Method.getMethod("String toString()"));
        code.returnValue();
        code.endMethod();
    }

    private static void append(GeneratorAdapter code, Type value) {
        Type parameter =
                switch (value.getSort()) {
                    case Type.BYTE, Type.SHORT -> Type.INT_TYPE;
                    case Type.OBJECT, Type.ARRAY -> value.equals(STRING) ? STRING : Type.getType(Object.class);
                    default -> value;
                };
        code.invokeVirtual(BUILDER, new Method("append", BUILDER, new Type[] {parameter}));
    }
}
