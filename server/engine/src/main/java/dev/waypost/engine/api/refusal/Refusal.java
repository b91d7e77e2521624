package dev.waypost.engine.api.refusal;

import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/**
 * An error that is reported to a client, and closes its channel or its connection. It is thrown before the request has
 * changed any queue. Programs match on these texts, so where RabbitMQ has the same error, the text is RabbitMQ's.
 */
public final class Refusal extends RuntimeException {
    private final ReplyCode code;

    private final String plainText;

    Refusal(ReplyCode code, String reason, String plainText) {
        super(reason, null, false, false);
        this.code = code;
        this.plainText = plainText;
    }

    public static Refusal read(Decoder in) {
        return new Refusal(ReplyCode.valueOf(in.text()), in.text(), in.text());
    }

    /** For a reason that is in RabbitMQ's Erlang terms, and so needs another wording for people. */
    public static Refusal preconditionFailed(String reason, String plainText) {
        return new Refusal(ReplyCode.PRECONDITION_FAILED, reason, plainText);
    }

    public static Refusal preconditionFailed(String reason) {
        return ReplyCode.PRECONDITION_FAILED.because(reason);
    }

    public static Refusal notFound(ResourceName resource) {
        return ReplyCode.NOT_FOUND.because("no " + resource);
    }

    /** Refuses a purge or a deletion that would drop more messages than the client allowed. */
    public static void requireAtMost(long maxMessages, long messages, String holder) {
        if (messages > maxMessages) {
            throw Refusal.preconditionFailed("%s would lose %d messages, and not at most %d, so it was left as it is"
                    .formatted(holder, messages, maxMessages));
        }
    }

    public ReplyCode code() {
        return code;
    }

    public void writeTo(Encoder out) {
        out.text(code.name()).text(String.valueOf(getMessage())).text(plainText);
    }

    /** The reason in plain words, for operators. */
    public String plainText() {
        return plainText;
    }

    public String replyText() {
        return code + " - " + getMessage();
    }
}
