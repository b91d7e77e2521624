package dev.waypost.http.management;

import static dev.waypost.http.management.ManagementApi.delete;
import static dev.waypost.http.management.ManagementApi.list;
import static dev.waypost.http.management.ManagementApi.post;
import static dev.waypost.http.management.ManagementApi.single;
import static dev.waypost.http.route.AccessLevel.MANAGEMENT;

import dev.waypost.engine.api.client.Request;
import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.BindingDestination;
import dev.waypost.engine.api.message.FieldTable;
import dev.waypost.engine.api.view.QueueView;
import dev.waypost.http.bridge.EngineAccess;
import dev.waypost.http.listing.JsonShape;
import dev.waypost.http.listing.ListQuery;
import dev.waypost.http.resource.VhostBinding;
import dev.waypost.http.route.ApiCall;
import dev.waypost.http.route.HttpRoute;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists, creates and deletes bindings. Lists include each queue's implicit binding to the default exchange. */
record BindingRoutes(EngineAccess engine) {
    private static final JsonShape<VhostBinding> SHAPE =
            VhostBinding.SHAPE.text("properties_key", VhostBinding::propertiesKey);

    List<HttpRoute> routes() {
        List<HttpRoute> routes = new ArrayList<>(List.of(
                list("/api/bindings", MANAGEMENT, "All bindings").to(call -> listed(call, all(call.caller()::mayList))),
                list("/api/bindings/{vhost}", MANAGEMENT, "The bindings of a virtual host")
                        .to(call -> listed(call, all(call.virtualHost()::equals))),
                list("/api/queues/{vhost}/{name}/bindings", MANAGEMENT, "The bindings to a queue")
                        .to(call -> listed(call, to(call, BindingDestination.queue(call.path("name"))))),
                list("/api/exchanges/{vhost}/{name}/bindings/source", MANAGEMENT, "The bindings from an exchange")
                        .to(call -> listed(call, from(call))),
                list("/api/exchanges/{vhost}/{name}/bindings/destination", MANAGEMENT, "The bindings to an exchange")
                        .to(call -> listed(
                                call, to(call, BindingDestination.exchange(ExchangeRoutes.nameIn(call, "name")))))));
        routes.addAll(routesTo("q", "a queue", call -> BindingDestination.queue(call.path("destination"))));
        routes.addAll(routesTo(
                "e",
                "another exchange",
                call -> BindingDestination.exchange(ExchangeRoutes.nameIn(call, "destination"))));
        return routes;
    }

    private List<HttpRoute> routesTo(String letter, String what, Function<ApiCall, BindingDestination> destination) {
        String path = "/api/bindings/{vhost}/e/{source}/" + letter + "/{destination}";
        return List.of(
                list(path, MANAGEMENT, "The bindings from an exchange to " + what)
                        .to(call -> listed(call, between(call, destination.apply(call)))),
                post(path, MANAGEMENT, "Binds an exchange to " + what)
                        .json(VhostBinding.FIELDS)
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(call -> bind(call, destination.apply(call))),
                single(path + "/{properties_key}", MANAGEMENT, "A binding to " + what)
                        .to(call -> ListQuery.one(call, SHAPE, require(call, destination.apply(call)))),
                delete(path + "/{properties_key}", MANAGEMENT, "Deletes a binding to " + what)
                        .with(HttpRoute.Trait.IDEMPOTENT)
                        .to(call -> require(call, destination.apply(call))
                                .thenCompose(found -> engine.request(call, new Request.Unbind(found.binding())))
                                .thenApply(done -> Reply.NO_CONTENT)));
    }

    private CompletableFuture<Reply> bind(ApiCall call, BindingDestination destination) {
        VhostBinding wanted =
                VhostBinding.read(call.virtualHost(), ExchangeRoutes.nameIn(call, "source"), destination, call.json());
        call.audit("key " + wanted.binding().key());
        Reply created = Reply.CREATED.withHeader(
                "Location",
                Reply.percentEncode(destination.name()) + "/" + Reply.percentEncode(wanted.propertiesKey()));
        Precondition precondition = Precondition.of(call, "that binding to", destination.name());
        Request request = new Request.Bind(wanted.binding());
        return between(call, destination)
                .thenCompose(all ->
                        precondition.saveAsync(all.contains(wanted), () -> engine.request(call, request), created));
    }

    /** RabbitMQ's Java client sends the plain routing key for a binding without arguments. */
    private CompletableFuture<VhostBinding> require(ApiCall call, BindingDestination destination) {
        String key = call.path("properties_key");
        Predicate<VhostBinding> hasPlainKey = each ->
                each.binding().key().equals(key) && each.binding().arguments().isEmpty();
        return between(call, destination)
                .thenApply(bindings -> bindings.stream()
                        .filter(each -> each.propertiesKey().equals(key))
                        .findAny()
                        .or(() -> bindings.stream().filter(hasPlainKey).findAny())
                        .orElseThrow(() -> ManagementApi.notFound("binding", key)));
    }

    private CompletableFuture<List<VhostBinding>> all(Predicate<String> hosts) {
        return implied(hosts)
                .thenCombine(
                        engine.bindings(hosts),
                        (implied, declared) -> Stream.concat(implied.stream(), declared.stream())
                                .toList());
    }

    private CompletableFuture<List<VhostBinding>> from(ApiCall call) {
        String host = call.virtualHost();
        String source = ExchangeRoutes.nameIn(call, "name");
        return source.isEmpty()
                ? implied(host::equals)
                : engine.ask(admin -> admin.views().bindingsFrom(host, source))
                        .thenApply(bindings -> VhostBinding.all(host, bindings));
    }

    private CompletableFuture<List<VhostBinding>> to(ApiCall call, BindingDestination destination) {
        String host = call.virtualHost();
        return engine.ask(admin -> {
            QueueView queue = destination.isQueue() ? admin.views().findQueue(host, destination.name()) : null;
            return Stream.concat(
                            Stream.ofNullable(queue).map(BindingRoutes::implied),
                            VhostBinding.all(host, admin.views().bindingsTo(host, destination)).stream())
                    .toList();
        });
    }

    private CompletableFuture<List<VhostBinding>> between(ApiCall call, BindingDestination destination) {
        String source = ExchangeRoutes.nameIn(call, "source");
        return to(call, destination)
                .thenApply(bindings -> bindings.stream()
                        .filter(each -> each.binding().source().equals(source))
                        .toList());
    }

    private CompletableFuture<List<VhostBinding>> implied(Predicate<String> hosts) {
        return engine.queues(hosts)
                .thenApply(queues -> queues.stream().map(BindingRoutes::implied).toList());
    }

    private static VhostBinding implied(QueueView queue) {
        return new VhostBinding(
                queue.host(), new Binding("", BindingDestination.queue(queue.name()), queue.name(), FieldTable.EMPTY));
    }

    private static CompletableFuture<Reply> listed(ApiCall call, CompletableFuture<List<VhostBinding>> bindings) {
        return ListQuery.list(call, SHAPE, bindings);
    }
}
