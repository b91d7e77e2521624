package dev.waypost.http.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** A message's whole body in a JSON tree, as text or in Base64. It is encoded as the tree is written, with no copy. */
public final class JsonBody extends JsonSerializable.Base {
    private static final int LARGE_BYTES = 1 << 20;

    private final ByteBuffer body;
    private final boolean isText;

    private JsonBody(ByteBuffer body, boolean isText) {
        this.body = body;
        this.isText = isText;
    }

    /** As text if the body is UTF-8, unless it is large and escaping would more than double it. */
    public static JsonBody of(ByteBuffer body) {
        boolean swells = body.remaining() > LARGE_BYTES && escapeBytes(body) > body.remaining();
        return new JsonBody(body, !swells && isUtf8(body.duplicate()));
    }

    public static JsonBody base64(ByteBuffer body) {
        return new JsonBody(body, false);
    }

    public String encoding() {
        return isText ? "string" : TypeHints.BASE64;
    }

    @Override
    public void serialize(JsonGenerator out, SerializerProvider unused) throws IOException {
        InputStream bytes = new ByteBufferBackedInputStream(body.duplicate());
        if (isText) {
            out.writeString(new InputStreamReader(bytes, UTF_8), -1);
        } else {
            out.writeBinary(bytes, body.remaining());
        }
    }

    @Override
    public void serializeWithType(JsonGenerator out, SerializerProvider provider, TypeSerializer unused)
            throws IOException {
        serialize(out, provider);
    }

    /** How many bytes JSON's escapes add to the text. */
    private static long escapeBytes(ByteBuffer text) {
        long added = 0;
        for (int i = text.position(); i < text.limit(); i++) {
            int value = Byte.toUnsignedInt(text.get(i));
            if (value >= 0xF0) {
                added += 8;
            } else if (value < ' ' || value == '"' || value == '\\') {
                added += "\b\t\n\f\r\"\\".indexOf(value) < 0 ? 5 : 1;
            }
        }
        return added;
    }

    private static boolean isUtf8(ByteBuffer bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer scratch = CharBuffer.allocate(1024);
        CoderResult result;
        do {
            result = decoder.decode(bytes, scratch.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }
}
