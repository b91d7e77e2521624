package dev.waypost.engine.metadata;

import dev.waypost.engine.api.definition.Binding;
import dev.waypost.engine.api.definition.ExchangeDeclaration;
import dev.waypost.engine.api.definition.HostMetadata;
import dev.waypost.engine.runtime.StateChange;
import dev.waypost.store.codec.Decoder;
import dev.waypost.store.codec.Encoder;

/** The facts that change the {@link Topology}. */
public final class TopologyFacts {
    private TopologyFacts() {}

    public record VirtualHostCreated(String name, long id) implements StateChange<Topology> {
        public static VirtualHostCreated read(Decoder in) {
            return new VirtualHostCreated(in.text(), in.number());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(name).number(id);
        }

        @Override
        public void applyTo(Topology topology) {
            topology.add(id, name);
        }
    }

    public record VirtualHostDescribed(String name, HostMetadata metadata) implements StateChange<Topology> {
        public static VirtualHostDescribed read(Decoder in) {
            return new VirtualHostDescribed(in.text(), new HostMetadata(in.text(), in.list(Decoder::text), in.flag()));
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(name)
                    .text(metadata.description())
                    .list(metadata.tags(), (tag, list) -> list.text(tag))
                    .flag(metadata.quorumByDefault());
        }

        @Override
        public void applyTo(Topology topology) {
            topology.host(name).setMetadata(metadata);
        }
    }

    public record ExchangeDeclared(String host, ExchangeDeclaration exchange) implements StateChange<Topology> {
        public static ExchangeDeclared read(Decoder in) {
            return new ExchangeDeclared(in.text(), ExchangeDeclaration.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            exchange.writeTo(out.text(host));
        }

        @Override
        public void applyTo(Topology topology) {
            topology.change(host, changed -> changed.add(exchange));
        }
    }

    public record ExchangeDeleted(String host, String name) implements StateChange<Topology> {
        public static ExchangeDeleted read(Decoder in) {
            return new ExchangeDeleted(in.text(), in.text());
        }

        @Override
        public void writeTo(Encoder out) {
            out.text(host).text(name);
        }

        @Override
        public void applyTo(Topology topology) {
            topology.change(host, changed -> changed.remove(name));
        }
    }

    public record Bound(String host, Binding binding) implements StateChange<Topology> {
        public static Bound read(Decoder in) {
            return new Bound(in.text(), Binding.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            binding.writeTo(out.text(host));
        }

        @Override
        public void applyTo(Topology topology) {
            topology.change(host, changed -> changed.bind(binding));
        }
    }

    public record Unbound(String host, Binding binding) implements StateChange<Topology> {
        public static Unbound read(Decoder in) {
            return new Unbound(in.text(), Binding.read(in));
        }

        @Override
        public void writeTo(Encoder out) {
            binding.writeTo(out.text(host));
        }

        @Override
        public void applyTo(Topology topology) {
            topology.change(host, changed -> changed.unbind(binding));
        }
    }
}
