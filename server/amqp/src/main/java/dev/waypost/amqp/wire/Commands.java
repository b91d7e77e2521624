package dev.waypost.amqp.wire;

import dev.waypost.engine.client.Command;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.match.ExchangeType;
import dev.waypost.engine.queue.QueueDeclaration;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.topology.ExchangeDeclaration;
import java.util.function.Function;

/**
 * Decodes the methods of an open channel into the engine's commands, except for a publish, which has content frames.
 */
public final class Commands {
    private final int channel;
    private final Fields in;

    private Commands(int channel, Fields in) {
        this.channel = channel;
        this.in = in;
    }

    public static Command read(int channel, Fields in) {
        Command command = new Commands(channel, in).read();
        in.end();
        return command;
    }

    private Command read() {
        return switch (in.method()) {
            case BASIC_ACK ->
                unanswered(new Request.Settle(in.longNumber(), in.bits().at(0), Request.Verdict.ACK));
            case BASIC_REJECT ->
                unanswered(new Request.Settle(
                        in.longNumber(), false, verdict(in.bits().at(0), Request.Verdict.BOUNCE)));
            case BASIC_NACK -> nack();
            case BASIC_QOS -> qos();
            case BASIC_CONSUME -> consume();
            case BASIC_CANCEL ->
                command(new Request.Cancel(in.text()), in.bits().at(0));
            case BASIC_GET ->
                answered(new Request.Get(in.afterTicket().text(), in.bits().at(0)));
            case BASIC_RECOVER -> answered(recover());
            case BASIC_RECOVER_ASYNC -> unanswered(recover());
            case QUEUE_DECLARE -> declareQueue();
            case QUEUE_DELETE -> deleteQueue();
            case QUEUE_PURGE ->
                command(
                        new Request.PurgeQueue(in.afterTicket().text()),
                        in.bits().at(0));
            case QUEUE_BIND -> binding(Destination::queue, Request.Bind::new);
            case QUEUE_UNBIND -> binding(Destination::queue, Request.Unbind::new);
            case EXCHANGE_DECLARE -> declareExchange();
            case EXCHANGE_DELETE -> deleteExchange();
            case EXCHANGE_BIND -> binding(Destination::exchange, Request.Bind::new);
            case EXCHANGE_UNBIND -> binding(Destination::exchange, Request.Unbind::new);
            case CONFIRM_SELECT ->
                command(new Request.SelectConfirms(), in.bits().at(0));
            case TX_SELECT -> answered(new Request.SelectTransactions());
            case TX_COMMIT -> answered(new Request.Commit());
            case TX_ROLLBACK -> answered(new Request.Rollback());
            case CHANNEL_FLOW -> flow();
            case ACCESS_REQUEST -> accessRequest();
            default -> throw ReplyCode.COMMAND_INVALID.because("unimplemented method");
        };
    }

    private Command nack() {
        long tag = in.longNumber();
        Fields.Bits bits = in.bits();
        return unanswered(new Request.Settle(tag, bits.at(0), verdict(bits.at(1), Request.Verdict.REQUEUE)));
    }

    private Command qos() {
        long size = in.unsignedInt();
        if (size != 0) {
            throw ReplyCode.NOT_IMPLEMENTED.because("prefetch_size!=0 (" + size + ")");
        }
        return answered(new Request.SetPrefetch(in.unsignedShort(), in.bits().at(0)));
    }

    private Command consume() {
        String queue = in.afterTicket().text();
        String tag = in.text();
        Fields.Bits bits = in.bits();
        // The first bit is no-local, which RabbitMQ ignores too.
        return command(new Request.Consume(queue, tag, bits.at(1), bits.at(2), in.table()), bits.at(3));
    }

    private Request recover() {
        if (!in.bits().at(0)) {
            throw ReplyCode.NOT_IMPLEMENTED.because("requeue=false");
        }
        return new Request.Recover();
    }

    private Command declareQueue() {
        String name = in.afterTicket().name();
        Fields.Bits bits = in.bits();
        QueueDeclaration queue = new QueueDeclaration(name, bits.at(1), bits.at(2), bits.at(3), in.table());
        return command(bits.at(0) ? new Request.InspectQueue(name) : new Request.DeclareQueue(queue), bits.at(4));
    }

    private Command deleteQueue() {
        String name = in.afterTicket().name();
        Fields.Bits bits = in.bits();
        return command(new Request.DeleteQueue(name, bits.at(0), bits.at(1)), bits.at(2));
    }

    private Command declareExchange() {
        String name = in.afterTicket().name();
        String type = in.text();
        Fields.Bits bits = in.bits();
        FieldTable arguments = in.table();
        Request request = bits.at(0)
                ? new Request.InspectExchange(name)
                : new Request.DeclareExchange(new ExchangeDeclaration(
                        name, ExchangeType.named(type), bits.at(1), bits.at(2), bits.at(3), arguments));
        return command(request, bits.at(4));
    }

    private Command deleteExchange() {
        String name = in.afterTicket().name();
        Fields.Bits bits = in.bits();
        return command(new Request.DeleteExchange(name, bits.at(0)), bits.at(1));
    }

    private Command binding(Function<String, Destination> kind, Function<Binding, Request> request) {
        Destination destination = kind.apply(in.afterTicket().name());
        String source = in.name();
        String key = in.text();
        boolean noWait = in.method() != Method.QUEUE_UNBIND && in.bits().at(0);
        return command(request.apply(new Binding(source, destination, key, in.table())), noWait);
    }

    private Command flow() {
        if (!in.bits().at(0)) {
            throw ReplyCode.NOT_IMPLEMENTED.because("active=false");
        }
        return answered(new Request.Ping());
    }

    private Command accessRequest() {
        in.text();
        in.bits();
        return answered(new Request.Ping());
    }

    private Command answered(Request request) {
        return command(request, false);
    }

    private Command unanswered(Request request) {
        return command(request, true);
    }

    private Command command(Request request, boolean noWait) {
        return new Command(channel, in.method().id(), !noWait, request);
    }

    private static Request.Verdict verdict(boolean requeue, Request.Verdict ifRequeued) {
        return requeue ? ifRequeued : Request.Verdict.REJECT;
    }
}
