package dev.waypost.http.forward;

import dev.waypost.engine.api.message.WireStrings;
import dev.waypost.http.route.Caller;
import dev.waypost.http.route.HttpError;
import dev.waypost.http.route.Reply;
import dev.waypost.http.server.ReplyStreams;
import dev.waypost.http.server.RequestHead;
import dev.waypost.http.server.RouteCall;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a forwarded request. Each step is a stream of its own, on which the client's node calls:
 *
 * <pre>
 * AUTHORIZE  head                                     → the caller, and the precheck's findings
 * HANDLE     head, caller, the body's size, a part    → nothing, until the body's last part
 *            each further part                        → after the last: status, headers, the reply's size, a part
 *            nothing                                  → the reply's next part
 * </pre>
 *
 * A streamed reply has no size, and ends with an empty part. Every answer starts with its {@link Outcome}.
 */
final class ForwardingCodec {
    static final String SERVICE = "http";

    private ForwardingCodec() {}

    /** Sent by name, as is the outcome. */
    enum Step {
        AUTHORIZE,
        HANDLE
    }

    private enum Outcome {
        OK,
        ERROR,
        LOST_BEFORE_START,
        LOST_AFTER_START
    }

    static Encoder request(Step step, RouteCall call) {
        RequestHead head = call.head();
        return new Encoder()
                .text(step.name())
                .text(call.route().toString())
                .text(head.id())
                .bytes(head.client().getAddress().getAddress())
                .number(head.client().getPort())
                .text(head.rawPath())
                .list(head.pathValues().entrySet(), ForwardingCodec::writePair)
                .list(head.queryValues(), ForwardingCodec::writePair)
                .list(head.headers().entrySet(), ForwardingCodec::writePair);
    }

    /** Reads what follows the step and the route. */
    static RequestHead readHead(Decoder in) {
        return new RequestHead(
                in.text(),
                readAddress(in),
                in.text(),
                readMap(in),
                in.list(ForwardingCodec::readPair),
                RequestHead.headersOf(in.list(ForwardingCodec::readPair)));
    }

    static Encoder writeCaller(Caller caller, Encoder out) {
        return out.text(caller.name())
                .list(caller.tags(), (tag, list) -> list.text(tag))
                .list(caller.virtualHosts(), (host, list) -> list.text(host));
    }

    static Caller readCaller(Decoder in) {
        return new Caller(in.text(), in.list(Decoder::text), Set.copyOf(in.list(Decoder::text)));
    }

    /** Takes the next part from a body. */
    static Encoder writePart(ByteBuffer body, Encoder out) {
        return out.bytes(WireStrings.take(body, Math.min(body.remaining(), ReplyStreams.PART_BYTES)));
    }

    static Encoder ok() {
        return new Encoder().text(Outcome.OK.name());
    }

    /** The size is null for a streamed reply. */
    static Encoder reply(Reply reply, @Nullable Integer sizeBytes) {
        return ok().number(reply.status())
                .list(reply.headers().entrySet(), ForwardingCodec::writePair)
                .optional(sizeBytes, (size, out) -> out.number(size));
    }

    static Encoder error(HttpError error) {
        return new Encoder()
                .text(Outcome.ERROR.name())
                .number(error.status())
                .text(error.error())
                .text(String.valueOf(error.getMessage()));
    }

    static Encoder lost(NoLeaderException lost) {
        return new Encoder().text((lost.mayHaveRun() ? Outcome.LOST_AFTER_START : Outcome.LOST_BEFORE_START).name());
    }

    /** Returns the rest of an answer, or throws the failure that it reports. */
    static Decoder requireOk(Decoder answer) {
        return switch (Outcome.valueOf(answer.text())) {
            case OK -> answer;
            case ERROR -> throw new HttpError(answer.smallNumber(), answer.text(), answer.text());
            case LOST_BEFORE_START -> throw NoLeaderException.BEFORE_START;
            case LOST_AFTER_START -> throw NoLeaderException.AFTER_START;
        };
    }

    static Map<String, String> readMap(Decoder in) {
        return in.list(ForwardingCodec::readPair).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static void writePair(Map.Entry<String, String> pair, Encoder out) {
        out.text(pair.getKey()).text(pair.getValue());
    }

    private static Map.Entry<String, String> readPair(Decoder in) {
        return Map.entry(in.text(), in.text());
    }

    private static InetSocketAddress readAddress(Decoder in) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(in.bytes()), in.smallNumber());
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }
}
