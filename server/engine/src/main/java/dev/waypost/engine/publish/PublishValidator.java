package dev.waypost.engine.publish;

import dev.waypost.engine.api.argument.QueueSettings;
import dev.waypost.engine.api.message.ArgumentReader;
import dev.waypost.engine.api.message.FieldType;
import dev.waypost.engine.api.message.FieldValue;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.message.MessageProperties;
import dev.waypost.engine.api.message.MessageProperty;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.engine.feature.dedup.Deduplicator;
import dev.waypost.engine.queue.Queue;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.DirectReplies;
import java.math.BigInteger;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates a client's message, and rewrites its direct reply-to address and its CC and BCC headers before routing. */
public final class PublishValidator {
    private static final Pattern EXPIRATION = Pattern.compile("([+-]?\\d+)(.*)", Pattern.DOTALL);

    private PublishValidator() {}

    static Message validate(Channel channel, Message published, DirectReplies replies) {
        checkUser(channel, published.properties().text(MessageProperty.USER_ID));
        Message message = published;
        if (DirectReplies.QUEUE.equals(message.properties().text(MessageProperty.REPLY_TO))) {
            message = message.with(message.properties().with(MessageProperty.REPLY_TO, replies.addressOf(channel)));
        }
        return message.headers().isEmpty() ? message : withExtraRoutingKeys(message);
    }

    /** Refuses a wrong value only in a header that one of these queues would act on. */
    static void checkHeaders(Message message, List<Queue> targets) {
        if (!message.headers().isEmpty() && !targets.isEmpty()) {
            ArgumentReader headers = ArgumentReader.ofHeaders(message.headers());
            headers.identifier(Message.ORDER_KEY);
            Deduplicator.checkHeader(headers, targets);
        }
    }

    public static long ttlMillis(Message message) {
        String expiration = message.properties().text(MessageProperty.EXPIRATION);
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
        if (millis.signum() < 0 || millis.compareTo(BigInteger.valueOf(ArgumentReader.MAX_MILLIS)) > 0) {
            throw invalidExpiration(
                    expiration, (millis.signum() < 0 ? "{value_negative," : "{value_too_large,") + millis + "}");
        }
        return millis.longValueExact();
    }

    private static Refusal invalidExpiration(String expiration, String problem) {
        return Refusal.preconditionFailed(
                "invalid expiration '%s': %s".formatted(expiration, problem),
                "invalid expiration '%s': it must be milliseconds in digits, from 0 to %d"
                        .formatted(expiration, ArgumentReader.MAX_MILLIS));
    }

    static void checkUser(Channel channel, @Nullable String claimed) {
        String user = channel.login().user();
        if (claimed != null && !claimed.equals(user) && !channel.login().mayImpersonate()) {
            throw Refusal.preconditionFailed(
                    "user_id property set to '%s' but authenticated user was '%s'".formatted(claimed, user));
        }
    }

    public static Message withExtraRoutingKeys(Message message) {
        FieldValue cc = message.headers().get("CC");
        FieldValue bcc = message.headers().get("BCC");
        if (cc == null && bcc == null) {
            return message;
        }
        List<String> keys = Stream.concat(keysIn("CC", cc), keysIn("BCC", bcc)).toList();
        MessageProperties visible =
                message.properties().withHeaders(message.headers().without("BCC"));
        return message.with(visible, message.annotations().withExtraRoutingKeys(keys));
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
