package dev.waypost.bus.internal.store.sql;

import dev.waypost.bus.jdbc.Transaction;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A transaction's connection as the application gets it. It reports savepoints, and refuses to end the transaction. */
public final class NonCommittingConnection implements java.lang.reflect.InvocationHandler {
    private final Connection connection;
    private final Supplier<Transaction.Participant> participant;

    private NonCommittingConnection(Connection connection, Supplier<Transaction.Participant> participant) {
        this.connection = connection;
        this.participant = participant;
    }

    public static Connection of(Connection connection, Supplier<Transaction.Participant> participant) {
        return (Connection) Proxy.newProxyInstance(
                NonCommittingConnection.class.getClassLoader(),
                new Class<?>[] {Connection.class},
                new NonCommittingConnection(connection, participant));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        String name = method.getName();
        Object argument = arguments == null ? null : arguments[0];
        if (name.equals("close")) {
            return null;
        }
        if (name.equals("equals")) {
            return proxy == argument;
        }
        if (name.equals("commit")
                || (name.equals("rollback") && argument == null)
                || (name.equals("setAutoCommit") && Boolean.TRUE.equals(argument))) {
            throw new SQLException("The bus ends this transaction: return to commit it, or throw to roll it back");
        }
        Object result;
        try {
            result = method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
        if (result instanceof Savepoint savepoint) {
            participant.get().savepoint(savepoint);
        } else if (name.equals("rollback") && argument != null) {
            participant.get().rolledBackTo(argument);
        }
        return result;
    }
}
