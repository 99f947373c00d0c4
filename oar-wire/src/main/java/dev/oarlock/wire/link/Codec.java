package dev.oarlock.wire.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns the records of one sealed interface, or a single record, into a line such as {@code Stop{"run":...}} and back.
 * Unknown fields are skipped, so a later release can add a nullable one without a new version.
 */
public final class Codec<T> {
    private static final Gson GSON = new GsonBuilder()
            .setStrictness(Strictness.STRICT)
            .disableHtmlEscaping()
            .registerTypeAdapterFactory(new NoMissingValues())
            .create();

    private final Map<String, Class<? extends T>> types = new HashMap<>();
    private final Function<Class<?>, String> tags;

    /** Each line begins with the simple name of its record, so those names are part of the format. */
    public Codec(Class<T> root) {
        this(root, Class::getSimpleName);
    }

    /** For a single record whose lines begin with this tag. */
    public Codec(Class<T> record, String tag) {
        this(record, type -> tag);
    }

    private Codec(Class<T> root, Function<Class<?>, String> tags) {
        this.tags = tags;
        for (Class<?> type : root.isSealed() ? root.getPermittedSubclasses() : new Class<?>[] {root}) {
            types.put(tags.apply(type), type.asSubclass(root));
            // Reflection is slow the first time, and the first job should not pay for it.
            var unused = GSON.getAdapter(type);
        }
    }

    public byte[] encode(T message) {
        StringBuilder text = new StringBuilder(1024).append(tags.apply(message.getClass()));
        GSON.toJson(message, text);
        return text.toString().getBytes(UTF_8);
    }

    public T decode(byte[] bytes) throws ProtocolException {
        String text = new String(bytes, UTF_8);
        int brace = text.indexOf('{');
        Class<? extends T> type = brace < 0 ? null : types.get(text.substring(0, brace));
        if (type == null) {
            throw new ProtocolException("a message of an unknown kind");
        }
        try {
            return GSON.fromJson(text.substring(brace), type);
        } catch (RuntimeException e) {
            // The cause quotes the message, which may hold a secret, so it stays out of the text that is logged.
            ProtocolException malformed = new ProtocolException("a malformed " + type.getSimpleName() + " message");
            malformed.initCause(e);
            throw malformed;
        }
    }

    /** Gson fills whatever is absent with null, which would fail far from here, in the controller. */
    private static final class NoMissingValues implements TypeAdapterFactory {
        @Override
        public <V> TypeAdapter<V> create(Gson gson, TypeToken<V> type) {
            TypeAdapter<V> plain = gson.getDelegateAdapter(this, type);
            List<RecordComponent> required = new ArrayList<>();
            if (type.getRawType().isRecord()) {
                for (RecordComponent component : type.getRawType().getRecordComponents()) {
                    if (!component.getType().isPrimitive()
                            && !component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
                        component.getAccessor().setAccessible(true);
                        required.add(component);
                    }
                }
            }
            return new TypeAdapter<>() {
                @Override
                public void write(JsonWriter out, V value) throws IOException {
                    plain.write(out, value);
                }

                @Override
                public V read(JsonReader in) throws IOException {
                    if (in.peek() == JsonToken.NULL) {
                        throw new JsonParseException("null at " + in.getPath());
                    }
                    V value = plain.read(in);
                    if (value == null) {
                        throw new JsonParseException("an unknown value at " + in.getPreviousPath());
                    }
                    required.forEach(component -> require(value, component));
                    return value;
                }
            };
        }

        private static void require(Object value, RecordComponent component) {
            try {
                if (component.getAccessor().invoke(value) == null) {
                    throw new JsonParseException(component.getName() + " is missing");
                }
            } catch (ReflectiveOperationException e) {
                throw new JsonParseException(e);
            }
        }
    }
}
