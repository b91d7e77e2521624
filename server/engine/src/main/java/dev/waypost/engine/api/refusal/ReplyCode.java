package dev.waypost.engine.api.refusal;

/** AMQP's error codes. */
public enum ReplyCode {
    CONNECTION_FORCED(320, true),
    ACCESS_REFUSED(403, false),
    NOT_FOUND(404, false),
    RESOURCE_LOCKED(405, false),
    PRECONDITION_FAILED(406, false),
    FRAME_ERROR(501, true),
    COMMAND_INVALID(503, true),
    CHANNEL_ERROR(504, true),
    UNEXPECTED_FRAME(505, true),
    RESOURCE_ERROR(506, true),
    NOT_ALLOWED(530, true),
    NOT_IMPLEMENTED(540, true),
    INTERNAL_ERROR(541, true);

    private final int number;
    private final boolean endsConnection;

    ReplyCode(int number, boolean endsConnection) {
        this.number = number;
        this.endsConnection = endsConnection;
    }

    public int number() {
        return number;
    }

    /** Whether the error closes the connection, and not only its channel. */
    public boolean endsConnection() {
        return endsConnection;
    }

    public Refusal because(String reason) {
        return new Refusal(this, reason, reason);
    }
}
