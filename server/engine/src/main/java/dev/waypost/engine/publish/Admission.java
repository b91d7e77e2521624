package dev.waypost.engine.publish;

import dev.waypost.engine.dedup.Deduplication;
import dev.waypost.engine.field.Arguments;
import dev.waypost.engine.field.FieldType;
import dev.waypost.engine.field.FieldValue;
import dev.waypost.engine.message.Message;
import dev.waypost.engine.message.Properties;
import dev.waypost.engine.message.Property;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.queue.QueueSettings;
import dev.waypost.engine.refusal.Refusal;
import dev.waypost.engine.reply.DirectReplies;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.shelf.Shelf;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates a client's message, and rewrites its direct reply-to address and its CC and BCC headers before routing. */
final class Admission {
    private static final Pattern EXPIRATION = Pattern.compile("([+-]?\\d+)(.*)", Pattern.DOTALL);

    private final DirectReplies replies;

    Admission(DirectReplies replies) {
        this.replies = replies;
    }

    Message admit(Channel channel, Message published) {
        checkUser(channel, published.properties().text(Property.USER_ID));
        Message message = published;
        if (DirectReplies.QUEUE.equals(message.properties().text(Property.REPLY_TO))) {
            message = message.with(message.properties().with(Property.REPLY_TO, replies.addressOf(channel)));
        }
        return message.headers().isEmpty() ? message : withFurtherKeys(message);
    }

    /** Refuses a wrong value only in a header that one of these queues would act on. */
    static void checkHeaders(Message message, List<Queue> targets) {
        if (!message.headers().isEmpty() && !targets.isEmpty()) {
            Arguments headers = Arguments.ofHeaders(message.headers());
            headers.identifier(Shelf.ORDER_KEY);
            Deduplication.checkHeader(headers, targets);
        }
    }

    static long ttlMillis(Message message) {
        String expiration = message.properties().text(Property.EXPIRATION);
        if (expiration == null) {
            return QueueSettings.NONE;
        }
        var match = EXPIRATION.matcher(expiration);
        if (!match.matches()) {
            throw invalidExpiration(expiration, "no_integer");
        }
        if (!match.group(2).isEmpty()) {
            throw invalidExpiration(expiration, "{leftover_string,\"" + match.group(2) + "\"}");
        }
        BigInteger millis = new BigInteger(expiration);
        if (millis.signum() < 0 || millis.compareTo(BigInteger.valueOf(Arguments.MAX_MILLIS)) > 0) {
            throw invalidExpiration(
                    expiration, (millis.signum() < 0 ? "{value_negative," : "{value_too_large,") + millis + "}");
        }
        return millis.longValueExact();
    }

    private static Refusal invalidExpiration(String expiration, String problem) {
        return Refusal.preconditionFailed(
                "invalid expiration '%s': %s".formatted(expiration, problem),
                "invalid expiration '%s': it must be milliseconds in digits, from 0 to %d"
                        .formatted(expiration, Arguments.MAX_MILLIS));
    }

    static void checkUser(Channel channel, @Nullable String claimed) {
        String user = channel.login().user();
        if (claimed != null && !claimed.equals(user) && !channel.login().mayImpersonate()) {
            throw Refusal.preconditionFailed(
                    "user_id property set to '%s' but authenticated user was '%s'".formatted(claimed, user));
        }
    }

    private static Message withFurtherKeys(Message message) {
        FieldValue cc = message.headers().get("CC");
        FieldValue bcc = message.headers().get("BCC");
        if (cc == null && bcc == null) {
            return message;
        }
        List<String> keys = Stream.concat(keysIn("CC", cc), keysIn("BCC", bcc)).toList();
        Properties visible = message.properties().withHeaders(message.headers().without("BCC"));
        return message.with(visible, message.notes().withFurtherKeys(keys));
    }

    private static Stream<String> keysIn(String header, @Nullable FieldValue value) {
        if (value != null && value.type() != FieldType.ARRAY) {
            throw Refusal.preconditionFailed(
                    "invalid message: {unacceptable_type_in_header,\"%s\",%s}".formatted(header, value.type()),
                    "header '%s' must be a list of routing keys, such as [\"a\", \"b\"]".formatted(header));
        }
        return value == null ? Stream.empty() : value.texts().stream();
    }
}
