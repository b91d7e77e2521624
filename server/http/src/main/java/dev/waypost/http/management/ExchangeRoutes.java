package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.orNotFound;
import static dev.waypost.http.management.ManagementApi.put;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.view.ExchangeView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.json.ApiField;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.rates.MessageStats;
import dev.waypost.http.rates.RateSnapshot;
import dev.waypost.http.resource.DeclarationJson;
import dev.waypost.http.resource.PolicyJson;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lists, declares and deletes exchanges. */
final class ExchangeRoutes {
    private static final String ONE = "/api/exchanges/{vhost}/{name}";
    private static final ApiField<Boolean> IF_UNUSED = ApiField.flag("if-unused", "Only if it has no bindings");

    private final EngineAccess engine;
    private final JsonShape<ExchangeView> shape;

    ExchangeRoutes(EngineAccess engine, Supplier<RateSnapshot> rates) {
        this.engine = engine;
        shape = DeclarationJson.EXCHANGE
                .text("policy", exchange -> PolicyJson.nameOf(exchange.policy()))
                .number("messages_delayed", ExchangeView::delayed)
                .json("message_stats", exchange -> MessageStats.of(exchange, rates.get()));
    }

    /** A path segment cannot be empty, so the default exchange is called amq.default there. */
    static String nameIn(ApiCall call, String parameter) {
        return call.path(parameter).equals("amq.default") ? "" : call.path(parameter);
    }

    List<HttpRoute> routes() {
        return List.of(
                list("/api/exchanges", MANAGEMENT, "All exchanges")
                        .to(call -> ListQuery.list(call, shape, engine.exchanges(call.caller()::mayList))),
                list("/api/exchanges/{vhost}", MANAGEMENT, "The exchanges of a virtual host")
                        .to(call -> ListQuery.list(call, shape, engine.exchanges(call.virtualHost()::equals))),
                single(ONE, MANAGEMENT, "An exchange; the nameless one is amq.default")
                        .to(call -> ListQuery.one(call, shape, require(call))),
                put(ONE, MANAGEMENT, "Declares an exchange")
                        .json(DeclarationJson.EXCHANGE_FIELDS)
                        .to(this::declare),
                delete(ONE, MANAGEMENT, "Deletes an exchange").query(IF_UNUSED).to(this::remove));
    }

    private CompletableFuture<ExchangeView> require(ApiCall call) {
        String name = nameIn(call, "name");
        return engine.exchange(call.virtualHost(), name)
                .thenApply(found -> orNotFound(found.orElse(null), "exchange", name));
    }

    private CompletableFuture<Reply> declare(ApiCall call) {
        ExchangeDeclaration exchange = DeclarationJson.exchange(nameIn(call, "name"), call.json());
        Request request = new Request.DeclareExchange(exchange);
        return engine.ask(admin -> admin.views().findExchange(call.virtualHost(), exchange.name()) != null)
                .thenCompose(exists -> Precondition.of(call, "exchange", exchange.name())
                        .saveAsync(exists, () -> engine.request(call, request), Reply.saved(!exists)));
    }

    private CompletableFuture<Reply> remove(ApiCall call) {
        Request request =
                new Request.DeleteExchange(nameIn(call, "name"), call.query().get(IF_UNUSED));
        return require(call)
                .thenCompose(exchange -> engine.request(call, request))
                .thenApply(done -> Reply.NO_CONTENT);
    }
}
