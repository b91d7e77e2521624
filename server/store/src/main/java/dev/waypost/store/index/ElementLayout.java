package dev.waypost.store.index;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The fixed-size encoding of one kind of index element. */
public record ElementLayout<E>(int sizeBytes, BiConsumer<E, ByteBuffer> writer, Function<ByteBuffer, E> reader) {
    public void write(E element, ByteBuffer out) {
        writer.accept(element, out);
    }

    public E read(ByteBuffer in) {
        return reader.apply(in);
    }

    public ByteBuffer writeAll(Collection<E> elements) {
        ByteBuffer out = ByteBuffer.allocate(elements.size() * sizeBytes());
        elements.forEach(element -> write(element, out));
        return out.flip();
    }

    /** Does not move the buffer's position. */
    List<E> readAll(ByteBuffer bytes) {
        List<E> elements = new ArrayList<>();
        for (ByteBuffer in = bytes.duplicate(); in.hasRemaining(); ) {
            elements.add(read(in));
        }
        return elements;
    }

    /** For elements that are only copied. */
    static ElementLayout<ByteBuffer> raw(int sizeBytes) {
        return new ElementLayout<>(
                sizeBytes, (element, out) -> out.put(element.duplicate()), in -> in.slice(in.position(), sizeBytes));
    }
}
