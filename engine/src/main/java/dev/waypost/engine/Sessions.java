package dev.waypost.engine;

import dev.waypost.engine.client.Event;
import dev.waypost.engine.client.Request;
import dev.waypost.engine.declare.QueueLife;
import dev.waypost.engine.dispatch.Settlements;
import dev.waypost.engine.dispatch.Subscriptions;
import dev.waypost.engine.refusal.ReplyCode;
import dev.waypost.engine.session.Channel;
import dev.waypost.engine.session.Connection;
import dev.waypost.engine.topology.VirtualHost;
import dev.waypost.engine.transaction.Transactions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Begins connections, and ends them and their channels with everything that they hold. */
final class Sessions {
    private final State state;
    private final Subscriptions subscriptions;
    private final Settlements settlements;
    private final Transactions transactions;
    private final QueueLife life;

    Sessions(
            State state,
            Subscriptions subscriptions,
            Settlements settlements,
            Transactions transactions,
            QueueLife life) {
        this.state = state;
        this.subscriptions = subscriptions;
        this.settlements = settlements;
        this.transactions = transactions;
        this.life = life;
    }

    Event findUser(Request.FindUser request) {
        return new Event.UserFound(state.users().find(request.name()));
    }

    Event connect(Connection connection, Request.Connect request) {
        VirtualHost host = state.topology().findHost(request.virtualHost());
        if (host == null) {
            throw ReplyCode.NOT_ALLOWED.because("vhost " + request.virtualHost() + " not found");
        }
        connection.logIn(new Connection.Login(request.user(), host, request.wantsCancelNotice()));
        return Event.DONE;
    }

    Event splitBodySent(Connection connection) {
        connection.splitBodySent();
        return Event.DONE;
    }

    /**
     * Ends a channel.
     *
     * @param channel null if it has been refused already; the client's close is answered all the same
     */
    Event close(@Nullable Channel channel) {
        if (channel != null) {
            channel.announceConfirms();
            if (channel.transaction() != null) {
                transactions.rollBack(channel);
            }
            state.staging().release(channel.uploadStage());
            subscriptions.cancelAll(channel);
            settlements.release(channel);
            channel.connection().remove(channel);
        }
        return Event.DONE;
    }

    Event disconnect(Connection connection) {
        connection.channels().forEach(this::close);
        List.copyOf(connection.exclusiveQueues()).forEach(life::delete);
        connection.logOut();
        return Event.DONE;
    }
}
