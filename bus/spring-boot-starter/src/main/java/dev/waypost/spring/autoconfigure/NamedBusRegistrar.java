package dev.waypost.spring.autoconfigure;

import dev.waypost.bus.Bus;
import dev.waypost.bus.BusException;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/** Declares a bean for each of {@code waypost.buses}. An injection with no qualifier still gets the main bus. */
record NamedBusRegistrar(Environment environment) implements ImportBeanDefinitionRegistrar {
    static final String PREFIX = "waypost.buses";

    /** What a bus with no broker of its own takes from the main one. */
    private static final List<String> INHERITED_PROPERTIES =
            List.of("username", "password", "prefix", "cap", "zone", "fail-over", "own-zone-only", "keyed-groups");

    static Map<String, BusProperties> bind(Environment environment) {
        var strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return Binder.get(environment)
                .bind(PREFIX, Bindable.mapOf(String.class, BusProperties.class), strict)
                .orElseGet(Map::of);
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importing, BeanDefinitionRegistry registry) {
        bind(environment).forEach((name, properties) -> {
            check(name);
            if (properties.enabled()) {
                registry.registerBeanDefinition(name + "Bus", definition(name));
            }
        });
    }

    private void check(String name) {
        if (!name.matches("[a-z][a-z0-9-]{0,39}") || name.equals("main")) {
            throw new BusException("A name in " + PREFIX
                    + " is up to 40 small letters, digits or -, other than main, not '" + name + "'");
        }
        String path = PREFIX + "." + name;
        if (isSet(path + ".embedded")) {
            throw new BusException("Only the main bus can have an embedded broker: remove " + path + ".embedded");
        }
        if (!BrokerConfigurer.areConfigured(environment, path)) {
            INHERITED_PROPERTIES.stream()
                    .map(it -> path + "." + it)
                    .filter(this::isSet)
                    .findFirst()
                    .ifPresent(property -> {
                        throw new BusException(
                                property + " needs " + path + ".broker. Without that, it is the main bus's");
                    });
        }
    }

    private boolean isSet(String property) {
        return environment.containsProperty(property)
                || Binder.get(environment)
                        .bind(property, Bindable.mapOf(String.class, Object.class))
                        .isBound();
    }

    private static RootBeanDefinition definition(String name) {
        var definition = new RootBeanDefinition();
        definition.setTargetType(Bus.class);
        definition.setFactoryBeanName("waypostBuses");
        definition.setFactoryMethodName("create");
        definition.getConstructorArgumentValues().addIndexedArgumentValue(0, name);
        definition.setDestroyMethodName("close");
        definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, name));
        definition.setFallback(true);
        return definition;
    }
}
