package dev.waypost.engine.refusal;

/**
 * Ends a channel or a connection. It is thrown before a request has changed any queue. Programs match on these texts,
 * so where RabbitMQ has the same error, the text is RabbitMQ's.
 */
public final class Refusal extends RuntimeException {
    private final ReplyCode code;

    Refusal(ReplyCode code, String reason) {
        super(reason, null, false, false);
        this.code = code;
    }

    public static Refusal preconditionFailed(String reason) {
        return ReplyCode.PRECONDITION_FAILED.because(reason);
    }

    public static Refusal notFound(Resource resource) {
        return ReplyCode.NOT_FOUND.because("no " + resource);
    }

    public ReplyCode code() {
        return code;
    }

    public String replyText() {
        return code + " - " + getMessage();
    }
}
