package dev.waypost.amqp.wire;

import dev.waypost.engine.api.client.Command;
import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.ExchangeType;
import dev.waypost.engine.api.definition.QueueDeclaration;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.refusal.ReplyCode;
import java.util.function.Function;

/** Decodes the methods of an open channel into commands, except for a publish, which has content frames. */
public final class CommandDecoder {
    private final int channel;
    private final MethodReader in;

    private CommandDecoder(int channel, MethodReader in) {
        this.channel = channel;
        this.in = in;
    }

    public static Command read(int channel, MethodReader in) {
        Command command = new CommandDecoder(channel, in).read();
        in.end();
        return command;
    }

    private Command read() {
        return switch (in.method()) {
            case BASIC_ACK -> unanswered(new Request.Settle(in.longNumber(), in.bit(), Request.AckType.ACK));
            case BASIC_REJECT ->
                unanswered(
                        new Request.Settle(in.longNumber(), false, ackType(in.bit(), Request.AckType.REJECT_REQUEUE)));
            case BASIC_NACK -> nack();
            case BASIC_QOS -> qos();
            case BASIC_CONSUME -> consume();
            case BASIC_CANCEL -> command(new Request.Cancel(in.text()), in.bit());
            case BASIC_GET -> answered(new Request.Get(in.skipTicket().text(), in.bit()));
            case BASIC_RECOVER -> answered(recover());
            case BASIC_RECOVER_ASYNC -> unanswered(recover());
            case QUEUE_DECLARE -> declareQueue();
            case QUEUE_DELETE -> deleteQueue();
            case QUEUE_PURGE -> command(new Request.PurgeQueue(in.skipTicket().text()), in.bit());
            case QUEUE_BIND -> binding(BindingDestination::queue, Request.Bind::new);
            case QUEUE_UNBIND -> binding(BindingDestination::queue, Request.Unbind::new);
            case EXCHANGE_DECLARE -> declareExchange();
            case EXCHANGE_DELETE -> deleteExchange();
            case EXCHANGE_BIND -> binding(BindingDestination::exchange, Request.Bind::new);
            case EXCHANGE_UNBIND -> binding(BindingDestination::exchange, Request.Unbind::new);
            case CONFIRM_SELECT -> command(new Request.SelectConfirms(), in.bit());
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
        MethodReader.Bits bits = in.bits();
        return unanswered(new Request.Settle(tag, bits.at(0), ackType(bits.at(1), Request.AckType.NACK_REQUEUE)));
    }

    private Command qos() {
        long size = in.unsignedInt();
        if (size != 0) {
            throw ReplyCode.NOT_IMPLEMENTED.because("prefetch_size!=0 (" + size + ")");
        }
        return answered(new Request.SetPrefetch(in.unsignedShort(), in.bit()));
    }

    private Command consume() {
        String queue = in.skipTicket().text();
        String tag = in.text();
        MethodReader.Bits bits = in.bits();
        // The first bit is no-local, which RabbitMQ ignores too.
        return command(new Request.Consume(queue, tag, bits.at(1), bits.at(2), in.table()), bits.at(3));
    }

    private Request recover() {
        if (!in.bit()) {
            throw ReplyCode.NOT_IMPLEMENTED.because("requeue=false");
        }
        return new Request.Recover();
    }

    private Command declareQueue() {
        String name = in.skipTicket().name();
        MethodReader.Bits bits = in.bits();
        QueueDeclaration queue = new QueueDeclaration(name, bits.at(1), bits.at(2), bits.at(3), in.table());
        return command(bits.at(0) ? new Request.InspectQueue(name) : new Request.DeclareQueue(queue), bits.at(4));
    }

    private Command deleteQueue() {
        String name = in.skipTicket().name();
        MethodReader.Bits bits = in.bits();
        return command(new Request.DeleteQueue(name, bits.at(0), bits.at(1)), bits.at(2));
    }

    private Command declareExchange() {
        String name = in.skipTicket().name();
        String type = in.text();
        MethodReader.Bits bits = in.bits();
        FieldTable arguments = in.table();
        Request request = bits.at(0)
                ? new Request.InspectExchange(name)
                : new Request.DeclareExchange(new ExchangeDeclaration(
                        name, ExchangeType.named(type), bits.at(1), bits.at(2), bits.at(3), arguments));
        return command(request, bits.at(4));
    }

    private Command deleteExchange() {
        String name = in.skipTicket().name();
        MethodReader.Bits bits = in.bits();
        return command(new Request.DeleteExchange(name, bits.at(0)), bits.at(1));
    }

    private Command binding(Function<String, BindingDestination> kind, Function<Binding, Request> request) {
        BindingDestination destination = kind.apply(in.skipTicket().name());
        String source = in.name();
        String key = in.text();
        boolean noWait = in.method() != AmqpMethod.QUEUE_UNBIND && in.bit();
        return command(request.apply(new Binding(source, destination, key, in.table())), noWait);
    }

    private Command flow() {
        if (!in.bit()) {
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

    private static Request.AckType ackType(boolean requeue, Request.AckType ifRequeued) {
        return requeue ? ifRequeued : Request.AckType.REJECT;
    }
}
