package dev.waypost.http.management;

import static dev.waypost.http.management.Management.delete;
import static dev.waypost.http.management.Management.found;
import static dev.waypost.http.management.Management.list;
import static dev.waypost.http.management.Management.one;
import static dev.waypost.http.management.Management.post;
import static dev.waypost.http.route.Access.MANAGEMENT;

import dev.waypost.engine.client.Request;
import dev.waypost.engine.field.FieldTable;
import dev.waypost.engine.match.Binding;
import dev.waypost.engine.match.Destination;
import dev.waypost.engine.view.QueueView;
import dev.waypost.http.desk.Desk;
import dev.waypost.http.form.HostBinding;
import dev.waypost.http.listing.Listing;
import dev.waypost.http.listing.Shape;
import dev.waypost.http.route.Call;
import dev.waypost.http.route.Precondition;
import dev.waypost.http.route.Reply;
import dev.waypost.http.route.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lists, creates and deletes bindings. Lists include each queue's implicit binding to the default exchange. */
final class BindingRoutes {
    private static final Shape<HostBinding> SHAPE =
            HostBinding.SHAPE.text("properties_key", HostBinding::propertiesKey);

    private final Desk desk;

    BindingRoutes(Desk desk) {
        this.desk = desk;
    }

    List<Route> routes() {
        List<Route> routes = new ArrayList<>(List.of(
                list("/api/bindings", MANAGEMENT, "All bindings").to(call -> listed(call, all(call.caller()::mayList))),
                list("/api/bindings/{vhost}", MANAGEMENT, "The bindings of a virtual host")
                        .to(call -> listed(call, all(call.virtualHost()::equals))),
                list("/api/queues/{vhost}/{name}/bindings", MANAGEMENT, "The bindings to a queue")
                        .to(call -> listed(call, to(call, Destination.queue(call.path("name"))))),
                list("/api/exchanges/{vhost}/{name}/bindings/source", MANAGEMENT, "The bindings from an exchange")
                        .to(call -> listed(call, from(call))),
                list("/api/exchanges/{vhost}/{name}/bindings/destination", MANAGEMENT, "The bindings to an exchange")
                        .to(call -> listed(call, to(call, Destination.exchange(ExchangeRoutes.named(call, "name")))))));
        routes.addAll(routesTo("q", "a queue", call -> Destination.queue(call.path("destination"))));
        routes.addAll(routesTo(
                "e", "another exchange", call -> Destination.exchange(ExchangeRoutes.named(call, "destination"))));
        return routes;
    }

    private List<Route> routesTo(String letter, String what, Function<Call, Destination> destination) {
        String path = "/api/bindings/{vhost}/e/{source}/" + letter + "/{destination}";
        return List.of(
                list(path, MANAGEMENT, "The bindings from an exchange to " + what)
                        .to(call -> listed(call, between(call, destination.apply(call)))),
                post(path, MANAGEMENT, "Binds an exchange to " + what)
                        .json(HostBinding.FIELDS)
                        .to(call -> bind(call, destination.apply(call))),
                one(path + "/{properties_key}", MANAGEMENT, "A binding to " + what)
                        .to(call -> require(call, destination.apply(call))
                                .thenApply(binding -> Listing.one(call.query(), SHAPE, binding))),
                delete(path + "/{properties_key}", MANAGEMENT, "Deletes a binding to " + what)
                        .to(call -> require(call, destination.apply(call))
                                .thenCompose(found -> desk.request(call, new Request.Unbind(found.binding())))
                                .thenApply(done -> Reply.NO_CONTENT)));
    }

    private CompletableFuture<Reply> bind(Call call, Destination destination) {
        HostBinding wanted =
                HostBinding.read(call.virtualHost(), ExchangeRoutes.named(call, "source"), destination, call.json());
        call.audit("key " + wanted.binding().key());
        Reply created = Reply.CREATED.withHeader(
                "Location", Reply.encode(destination.name()) + "/" + Reply.encode(wanted.propertiesKey()));
        return between(call, destination)
                .thenCompose(bindings -> Precondition.of(call, "that binding to", destination.name())
                        .request(
                                bindings.contains(wanted),
                                () -> desk.request(call, new Request.Bind(wanted.binding()))
                                        .thenApply(done -> created)));
    }

    /** RabbitMQ's Java client sends the plain routing key for a binding without arguments. */
    private CompletableFuture<HostBinding> require(Call call, Destination destination) {
        String key = call.path("properties_key");
        return between(call, destination)
                .thenApply(bindings -> found(
                        bindings.stream()
                                .filter(each -> each.propertiesKey().equals(key))
                                .findAny()
                                .or(() -> bindings.stream()
                                        .filter(each -> each.binding().key().equals(key)
                                                && each.binding().arguments().isEmpty())
                                        .findAny())
                                .orElse(null),
                        "binding",
                        key));
    }

    private CompletableFuture<List<HostBinding>> all(Predicate<String> hosts) {
        return implied(hosts)
                .thenCombine(
                        desk.bindings(hosts),
                        (implied, declared) -> Stream.concat(implied.stream(), declared.stream())
                                .toList());
    }

    private CompletableFuture<List<HostBinding>> from(Call call) {
        String host = call.virtualHost();
        String source = ExchangeRoutes.named(call, "name");
        return source.isEmpty()
                ? implied(host::equals)
                : desk.ask(office -> office.views().bindingsFrom(host, source))
                        .thenApply(bindings -> HostBinding.all(host, bindings));
    }

    private CompletableFuture<List<HostBinding>> to(Call call, Destination destination) {
        String host = call.virtualHost();
        return desk.ask(office -> {
            QueueView queue = destination.isQueue() ? office.views().findQueue(host, destination.name()) : null;
            return Stream.concat(
                            Stream.ofNullable(queue).map(BindingRoutes::implied),
                            HostBinding.all(host, office.views().bindingsTo(host, destination)).stream())
                    .toList();
        });
    }

    private CompletableFuture<List<HostBinding>> between(Call call, Destination destination) {
        String source = ExchangeRoutes.named(call, "source");
        return to(call, destination)
                .thenApply(bindings -> bindings.stream()
                        .filter(each -> each.binding().source().equals(source))
                        .toList());
    }

    private CompletableFuture<List<HostBinding>> implied(Predicate<String> hosts) {
        return desk.queues(hosts)
                .thenApply(queues -> queues.stream().map(BindingRoutes::implied).toList());
    }

    private static HostBinding implied(QueueView queue) {
        return new HostBinding(
                queue.host(), new Binding("", Destination.queue(queue.name()), queue.name(), FieldTable.EMPTY));
    }

    private static CompletableFuture<Reply> listed(Call call, CompletableFuture<List<HostBinding>> bindings) {
        return bindings.thenApply(found -> Listing.of(call.query(), SHAPE, found));
    }
}
