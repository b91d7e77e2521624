package dev.waypost.bus.internal.transport;

import java.util.List;
import java.util.Set;

/** The names of an envelope's headers. A name that starts with a colon instructs the transport, and is not sent. */
public final class Headers {
    public static final String ORDER_KEY = "x-order-key";
    public static final String TAGS = "x-tags";
    public static final String DELIVER_AT = "x-deliver-at";
    public static final String PREPARE = "x-prepare";
    public static final String PREPARE_CHECK = "x-prepare-check";
    public static final String PREPARE_TIMEOUT = "x-prepare-timeout";
    public static final String CHECK_COUNT = "x-check-count";
    public static final String REPLY_TOPIC = "waypost-reply-topic";
    public static final String VERSION = "waypost-version";

    /** In a reply: why the responder has given up on the request. */
    public static final String REQUEST_ERROR = "waypost-request-error";

    /** In a reply: the responder returned null. */
    public static final String NO_RESULT = "waypost-no-result";

    /** The queue for a request's reply, which has to be bound before the request is sent. */
    public static final String REPLY_QUEUE = ":reply-queue";

    /** The source of a CloudEvent, within which its id is unique. */
    public static final String SOURCE = ":source";

    public static final String EXCHANGE = ":exchange";
    public static final String CONTENT_TYPE = ":content-type";
    public static final String CORRELATION_ID = ":correlation-id";
    public static final String UNROUTED_ALLOWED = ":unrouted-allowed";

    /** The envelope is no message, but cancels the delayed ones with its id. */
    public static final String CANCELS = ":cancels";

    /** The envelope is no message, but says "commit" or "rollback" of the transaction with its id. */
    public static final String DECIDES = ":decides";

    /** The envelope is no message, but asks whether a message with its topic and tags would reach a queue. */
    public static final String PROBES = ":probes";

    /** The message came without an id, so it has a new one at each delivery. */
    public static final String NO_ID = ":no-id";

    /** The environment of a delayed message or a cancellation, which keeps equal ids apart. */
    public static final String SCOPE = ":scope";

    /** The publisher's zone, if it has one. */
    public static final String ZONE = ":zone";

    /** The message may go to another zone while the publisher's own is down. */
    public static final String FAIL_OVER = ":fail-over";

    /** The broker groups over which the topic's keys are spread, separated by commas. */
    public static final String KEYED_GROUPS = ":keyed-groups";

    /** The one broker group that the message must go to, or that it came from. */
    public static final String BROKER_GROUP = ":broker-group";

    private static final Set<String> NAMES = Set.of(
            ORDER_KEY,
            TAGS,
            DELIVER_AT,
            "x-deliver-in",
            "x-delivery-count",
            "x-receipt",
            "x-error",
            "x-death",
            "CC",
            "BCC");
    private static final List<String> PREFIXES =
            List.of(":", "waypost-", "x-prepare", "x-first-death-", "x-last-death-");

    private Headers() {}

    public static boolean isReserved(String name) {
        return NAMES.contains(name) || PREFIXES.stream().anyMatch(name::startsWith);
    }
}
