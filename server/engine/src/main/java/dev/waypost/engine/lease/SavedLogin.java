package dev.waypost.engine.lease;

import dev.waypost.engine.api.client.ConnectionOrigin;
import dev.waypost.engine.metadata.VirtualHost;
import dev.waypost.engine.session.Connection;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** A {@link Connection.Login} as it is stored, with its virtual host by id. */
record SavedLogin(
        long id,
        String user,
        long hostId,
        ConnectionOrigin origin,
        long atMillis,
        boolean wantsCancelNotice,
        boolean trusted,
        boolean mayImpersonate,
        boolean mayMigrate,
        boolean isHome,
        boolean isMultiplexed) {
    static SavedLogin of(Connection connection) {
        Connection.Login login = connection.login();
        return new SavedLogin(
                login.id(),
                login.user(),
                login.host().id(),
                login.origin(),
                login.atMillis(),
                login.wantsCancelNotice(),
                login.trusted(),
                login.mayImpersonate(),
                login.mayMigrate(),
                login.isHome(),
                connection.isMultiplexed());
    }

    static SavedLogin read(Decoder in) {
        return new SavedLogin(
                in.number(),
                in.text(),
                in.number(),
                ConnectionOrigin.read(in),
                in.number(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag(),
                in.flag());
    }

    void writeTo(Encoder out) {
        origin.writeTo(out.number(id).text(user).number(hostId));
        out.number(atMillis)
                .flag(wantsCancelNotice)
                .flag(trusted)
                .flag(mayImpersonate)
                .flag(mayMigrate)
                .flag(isHome)
                .flag(isMultiplexed);
    }

    Connection.Login in(VirtualHost host) {
        return new Connection.Login(
                id, user, host, origin, atMillis, wantsCancelNotice, trusted, mayImpersonate, mayMigrate, isHome);
    }
}
