package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.put;
import static dev.waypost.http.route.Access.MANAGEMENT;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.topology.ExchangeDeclaration;
import dev.waypost.engine.view.ExchangeView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.Declarations;
import dev.waypost.http.json.Field;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.Rates;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Lists, declares and deletes exchanges. */
final class ExchangeRoutes {
    private static final String ONE = "/api/exchanges/{vhost}/{name}";
    private static final Field<Boolean> IF_UNUSED =
            Field.flag("if-unused", "Only if it has no bindings").orElse(false);

    private final Desk desk;
    private final Shape<ExchangeView> shape;

    ExchangeRoutes(Desk desk, Supplier<Rates> rates) {
        this.desk = desk;
        shape = Declarations.EXCHANGE
                .text(
                        "policy",
                        exchange -> exchange.policy() == null
                                ? null
                                : exchange.policy().name())
                .number("messages_delayed", ExchangeView::delayed)
                .json("message_stats", exchange -> MessageStats.of(exchange, rates.get()));
    }

    /** A path segment cannot be empty, so the default exchange is called amq.default there. */
    static String named(Call call, String parameter) {
        return call.path(parameter).equals("amq.default") ? "" : call.path(parameter);
    }

    List<Route> routes() {
        return List.of(
                list("/api/exchanges", MANAGEMENT, "All exchanges").to(call -> listed(call, call.caller()::mayList)),
                list("/api/exchanges/{vhost}", MANAGEMENT, "The exchanges of a virtual host")
                        .to(call -> listed(call, call.virtualHost()::equals)),
                one(ONE, MANAGEMENT, "An exchange; the nameless one is amq.default")
                        .to(call -> require(call).thenApply(exchange -> Listing.one(call.query(), shape, exchange))),
                put(ONE, MANAGEMENT, "Declares an exchange")
                        .json(Declarations.EXCHANGE_FIELDS)
                        .to(this::declare),
                delete(ONE, MANAGEMENT, "Deletes an exchange").query(IF_UNUSED).to(this::remove));
    }

    private CompletableFuture<Reply> listed(Call call, Predicate<String> hosts) {
        return desk.exchanges(hosts).thenApply(exchanges -> Listing.of(call.query(), shape, exchanges));
    }

    private CompletableFuture<ExchangeView> require(Call call) {
        String name = named(call, "name");
        return desk.ask(office -> found(office.views().findExchange(call.virtualHost(), name), "exchange", name));
    }

    private CompletableFuture<Reply> declare(Call call) {
        ExchangeDeclaration exchange = Declarations.exchange(named(call, "name"), call.json());
        return desk.ask(office -> office.views().findExchange(call.virtualHost(), exchange.name()) != null)
                .thenCompose(exists -> Precondition.of(call, "exchange", exchange.name())
                        .request(
                                exists,
                                () -> desk.request(call, new Request.DeclareExchange(exchange))
                                        .thenApply(done -> Reply.saved(!exists))));
    }

    private CompletableFuture<Reply> remove(Call call) {
        Request request =
                new Request.DeleteExchange(named(call, "name"), call.query().get(IF_UNUSED));
        return require(call)
                .thenCompose(exchange -> desk.request(call, request))
                .thenApply(done -> Reply.NO_CONTENT);
    }
}
