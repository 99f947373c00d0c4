package dev.oarlock.cli;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists what a plugin's jar can link against: the types that the manual names, and every type that those expose. Each
 * line is a class's name and one fact about it, so a later release must keep every line. It needs only the JDK, so that
 * src/test/releases/make can run it over a release's jars.
 */
final class PluginInterface {
    /** Marks a method that whoever implements the type has to write. */
    static final String REQUIRES = " requires ";

    private static final List<String> ROOTS = List.of(
            "dev.oarlock.core.policy.Alike",
            "dev.oarlock.core.policy.Backfilling",
            "dev.oarlock.core.policy.Choice",
            "dev.oarlock.core.policy.Order",
            "dev.oarlock.core.policy.Pass",
            "dev.oarlock.core.policy.Placement",
            "dev.oarlock.core.policy.Policies",
            "dev.oarlock.core.policy.Policy",
            "dev.oarlock.core.text.Refusal",
            "dev.oarlock.server.admission.AdmissionPlugin");

    private static final Pattern OWN_TYPE = Pattern.compile("dev\\.oarlock\\.[\\w.$]+");

    private PluginInterface() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Map<String, SortedSet<String>> found = new TreeMap<>();
        Deque<String> pending = new ArrayDeque<>(ROOTS);
        while (!pending.isEmpty()) {
            String name = pending.remove();
            if (!found.containsKey(name)) {
                found.put(name, describe(name));
                OWN_TYPE.matcher(String.join("\n", found.get(name)))
                        .results()
                        .map(MatchResult::group)
                        .forEach(pending::add);
            }
        }
        found.values().forEach(lines -> lines.forEach(System.out::println));
    }

    /** Inherited members count as the class's own, since it makes no difference to a jar where they are declared. */
    static SortedSet<String> describe(String name) throws ReflectiveOperationException {
        Class<?> type = Class.forName(name);
        SortedSet<String> lines = new TreeSet<>();
        if (!Modifier.isPublic(type.getModifiers())) {
            return lines;
        }
        boolean open = !Modifier.isFinal(type.getModifiers()) && !type.isSealed() && !type.isEnum();
        lines.add(name + (type.isInterface() ? " is an interface" : " is a class"));
        if (open) {
            lines.add(name + " is open to subtypes");
        }
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent -> parent != Object.class && parent != Record.class)
                .forEach(parent -> lines.add(name + " extends " + parent.getTypeName()));
        for (Class<?> nested : type.getClasses()) {
            if (nested.getDeclaringClass() == type) {
                lines.add(name + " nests " + nested.getName());
            }
        }
        for (Constructor<?> constructor : type.getConstructors()) {
            lines.add(name + " has new" + parameters(constructor));
        }
        for (Field field : type.getFields()) {
            lines.add(name + " has " + signature(field, field.getGenericType()) + constant(field));
        }
        for (Method method : type.getMethods()) {
            if (isOwn(method)) {
                String signature = signature(method, method.getGenericReturnType()) + parameters(method);
                lines.add(name + " has " + signature);
                if (open && Modifier.isAbstract(method.getModifiers())) {
                    lines.add(name + REQUIRES + signature);
                }
            }
        }
        return lines;
    }

    /** False for what the JDK's classes provide in any case, such as toString. */
    private static boolean isOwn(Method method) {
        return OWN_TYPE.matcher(method.getDeclaringClass().getName()).matches()
                && !(method.getName() + parameters(method))
                        .matches("(toString|hashCode)\\(\\)|equals\\(java.lang.Object\\)");
    }

    private static String signature(Member member, Type type) {
        return (Modifier.isStatic(member.getModifiers()) ? "static " : "") + type.getTypeName() + " "
                + member.getName();
    }

    private static String parameters(Executable executable) {
        return Stream.of(executable.getGenericParameterTypes())
                .map(Type::getTypeName)
                .collect(Collectors.joining(", ", "(", ")"));
    }

    /** The compiler copies a constant's value into the jar, so that must stay too. */
    private static String constant(Field field) throws IllegalAccessException {
        boolean copied = field.getType().isPrimitive() || field.getType() == String.class;
        return copied && Modifier.isStatic(field.getModifiers()) ? " = " + field.get(null) : "";
    }
}
