package dev.waypost.cluster.connection;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.message.Message;
import dev.waypost.engine.api.refusal.Refusal;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Encodes a client's command for the link to the leader. Nodes of two releases may talk, so a code never changes. */
final class RequestCodec {
    private static final List<Kind<?>> KINDS = List.of(
            kind(
                    Request.Publish.class,
                    (request, out) -> out.bytes(request.message().stored()).flag(request.mandatory()),
                    in -> new Request.Publish(Message.ofStored(in.bytes()), in.flag())),
            kind(Request.Settle.class, Request.Settle::writeTo, Request.Settle::read),
            kind(
                    Request.BodyPart.class,
                    (request, out) -> out.bytes(request.content()),
                    in -> new Request.BodyPart(ByteBuffer.wrap(in.bytes()))),
            kind(
                    Request.FindUser.class,
                    (request, out) -> out.text(request.name()),
                    in -> new Request.FindUser(in.text())),
            kind(
                    Request.Connect.class,
                    (request, out) -> {
                        request.origin()
                                .writeTo(out.text(request.user())
                                        .text(request.virtualHost())
                                        .flag(request.wantsCancelNotice()));
                        out.flag(request.trusted());
                    },
                    in -> new Request.Connect(in.text(), in.text(), in.flag(), ConnectionOrigin.read(in), in.flag())),
            kind(
                    Request.Disconnect.class,
                    (request, out) -> out.flag(request.lost()),
                    in -> new Request.Disconnect(in.flag())),
            kind(
                    Request.Refuse.class,
                    (request, out) -> request.refusal().writeTo(out),
                    in -> new Request.Refuse(Refusal.read(in))),
            kind(
                    Request.DeclareExchange.class,
                    (request, out) -> request.exchange().writeTo(out),
                    in -> new Request.DeclareExchange(ExchangeDeclaration.read(in))),
            kind(
                    Request.InspectExchange.class,
                    (request, out) -> out.text(request.name()),
                    in -> new Request.InspectExchange(in.text())),
            kind(
                    Request.DeleteExchange.class,
                    (request, out) -> out.text(request.name()).flag(request.ifUnused()),
                    in -> new Request.DeleteExchange(in.text(), in.flag())),
            kind(
                    Request.DeclareQueue.class,
                    (request, out) -> request.queue().writeTo(out),
                    in -> new Request.DeclareQueue(QueueDeclaration.read(in))),
            kind(
                    Request.InspectQueue.class,
                    (request, out) -> out.text(request.name()),
                    in -> new Request.InspectQueue(in.text())),
            kind(
                    Request.DeleteQueue.class,
                    (request, out) -> out.text(request.name())
                            .flag(request.ifUnused())
                            .flag(request.ifEmpty())
                            .number(request.maxMessages()),
                    in -> new Request.DeleteQueue(in.text(), in.flag(), in.flag(), in.number())),
            kind(
                    Request.PurgeQueue.class,
                    (request, out) -> out.text(request.name()).number(request.maxMessages()),
                    in -> new Request.PurgeQueue(in.text(), in.number())),
            kind(
                    Request.Bind.class,
                    (request, out) -> request.binding().writeTo(out),
                    in -> new Request.Bind(Binding.read(in))),
            kind(
                    Request.Unbind.class,
                    (request, out) -> request.binding().writeTo(out),
                    in -> new Request.Unbind(Binding.read(in))),
            kind(
                    Request.SetPrefetch.class,
                    (request, out) -> out.number(request.count()).flag(request.wholeChannel()),
                    in -> new Request.SetPrefetch(in.smallNumber(), in.flag())),
            kind(
                    Request.Consume.class,
                    (request, out) -> out.text(request.queue())
                            .text(request.tag())
                            .flag(request.autoAck())
                            .flag(request.exclusive())
                            .bytes(request.arguments().bytes()),
                    in -> new Request.Consume(
                            in.text(), in.text(), in.flag(), in.flag(), FieldTable.ofChecked(in.bytes()))),
            kind(Request.Cancel.class, (request, out) -> out.text(request.tag()), in -> new Request.Cancel(in.text())),
            kind(
                    Request.Get.class,
                    (request, out) -> out.text(request.queue()).flag(request.autoAck()),
                    in -> new Request.Get(in.text(), in.flag())),
            plain(new Request.Drained()),
            plain(new Request.SplitBodySent()),
            plain(new Request.OpenChannel()),
            plain(new Request.CloseChannel()),
            plain(new Request.Ping()),
            plain(new Request.SelectConfirms()),
            plain(new Request.Recover()),
            plain(new Request.SelectTransactions()),
            plain(new Request.Commit()),
            plain(new Request.Rollback()));

    /** A request's code is its place in the list. */
    private static final Map<Class<?>, Integer> CODES = IntStream.range(0, KINDS.size())
            .boxed()
            .collect(Collectors.toMap(code -> KINDS.get(code).type(), code -> code));

    private RequestCodec() {}

    static void write(Command command, Encoder out) {
        int code = Objects.requireNonNull(CODES.get(command.request().getClass()));
        out.number(command.channel())
                .number(command.correlation())
                .flag(command.wantsAnswer())
                .number(code);
        KINDS.get(code).write(command.request(), out);
    }

    static Command read(Decoder in) {
        return new Command(
                in.smallNumber(),
                in.smallNumber(),
                in.flag(),
                KINDS.get(in.smallNumber()).reader().apply(in));
    }

    private static <R extends Request> Kind<R> kind(
            Class<R> type, BiConsumer<R, Encoder> writer, Function<Decoder, R> reader) {
        return new Kind<>(type, writer, reader);
    }

    private static Kind<?> plain(Request only) {
        return new Kind<>(only.getClass(), (request, out) -> {}, in -> only);
    }

    private record Kind<R extends Request>(
            Class<R> type, BiConsumer<R, Encoder> writer, Function<Decoder, ? extends Request> reader) {
        void write(Request request, Encoder out) {
            writer.accept(type.cast(request), out);
        }
    }
}
