package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.AckMode;
import dev.waypost.bus.Bus;
import dev.waypost.bus.BusException;
import dev.waypost.bus.Retry;
import dev.waypost.spring.CheckPrepared;
import dev.waypost.spring.Subscribe;
import dev.waypost.spring.internal.transaction.SpringTransactions;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds the application's handlers and checkers that belong to one bus. */
public final class Subscriptions {
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Retry defaultRetry;
    private final Predicate<String> isThisBus;
    private final @Nullable SpringTransactions transactions;
    private @Nullable String keyedInDefaultGroup;

    /** The predicate throws for a name that no bus has. */
    public Subscriptions(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            Retry defaultRetry,
            Predicate<String> isThisBus,
            @Nullable SpringTransactions transactions) {
        this.isThisBus = isThisBus;
        this.transactions = transactions;
        this.beans = beans;
        this.environment = environment;
        this.defaultRetry = defaultRetry;
    }

    /** Goes by the beans' types, so that lazy beans are found too. */
    public void addTo(Bus bus) {
        for (String bean : beans.getBeanNamesForType(Object.class)) {
            // A scoped bean is reached through its proxy, which has a name of its own.
            var type = ScopedProxyUtils.isScopedTarget(bean) ? null : targetType(bean);
            if (type != null && !type.getName().startsWith("org.springframework.")) {
                markedMethods(type, Subscribe.class)
                        .forEach((method, annotation) -> add(bus, bean, type, method, annotation));
                markedMethods(type, CheckPrepared.class)
                        .forEach((method, annotation) -> addChecker(bus, bean, type, method, annotation));
            }
        }
    }

    private @Nullable Class<?> targetType(String bean) {
        String scoped = ScopedProxyUtils.getTargetBeanName(bean);
        var type = AutoProxyUtils.determineTargetClass(beans, beans.containsBean(scoped) ? scoped : bean);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private static <A extends Annotation> Map<Method, A> markedMethods(Class<?> type, Class<A> mark) {
        MethodIntrospector.MetadataLookup<A> lookUp =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, mark);
        try {
            return MethodIntrospector.selectMethods(type, lookUp);
        } catch (IllegalStateException unreadable) {
            // A library's bean may mention classes that are absent.
            LoggerFactory.getLogger(Subscriptions.class)
                    .warn(
                            "Cannot look for @{} in {}: {}",
                            mark.getSimpleName(),
                            type,
                            String.valueOf(unreadable.getCause()));
            return Map.of();
        }
    }

    private void add(Bus bus, String bean, Class<?> type, Method method, Subscribe annotation) {
        String name = type.getSimpleName() + "." + method.getName();
        try {
            if (!belongsHere(annotation.bus())) {
                return;
            }
            var options = new Options(annotation, environment, defaultRetry);
            var batchSize = options.batchSize();
            var handler = new HandlerMethod(beans.getBean(bean), type, method, batchSize.isPresent(), beans);
            if (annotation.ackMode() == AckMode.MANUAL && !handler.takesDelivery()) {
                throw new IllegalArgumentException("With AckMode.MANUAL it needs a Delivery parameter, to ack with");
            }
            claimBusinessKeys(name, annotation);
            var builder = options.builderFor(handler.payloadType()).name(name).skipRetryOn(InvalidPayload.class);
            if (transactions != null) {
                new HandlerTransaction(transactions, beans, environment)
                        .of(type, method)
                        .ifPresent(builder::transactions);
            } else if (!environment
                    .resolvePlaceholders(annotation.businessKey() + annotation.inboxRetention())
                    .isBlank()) {
                throw new IllegalArgumentException("businessKey and inboxRetention need a database for the inbox");
            }
            if (batchSize.isPresent()) {
                bus.subscribe(builder.handleBatch(batchSize.get(), options.batchWait(), all -> handler.call(all)));
            } else {
                bus.subscribe(
                        handler.hasResult() ? builder.respond(handler) : builder.handle(one -> handler.respond(one)));
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BusException("@Subscribe on " + name, e);
        }
    }

    private boolean belongsHere(String bus) {
        return isThisBus.test(environment.resolveRequiredPlaceholders(bus).strip());
    }

    private void addChecker(Bus bus, String bean, Class<?> type, Method method, CheckPrepared annotation) {
        try {
            if (!belongsHere(annotation.bus())) {
                return;
            }
            bus.checker(
                    environment.resolveRequiredPlaceholders(annotation.value()),
                    DurationStyle.detectAndParse(environment.resolveRequiredPlaceholders(annotation.timeout())),
                    new CheckerMethod(beans.getBean(bean), method));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BusException("@CheckPrepared on " + type.getSimpleName() + "." + method.getName(), e);
        }
    }

    /** Two handlers that merely named no group would take each other's messages for duplicates. */
    private void claimBusinessKeys(String name, Subscribe annotation) {
        String key = environment.resolvePlaceholders(annotation.businessKey());
        if (annotation.group().isEmpty() && !key.isBlank() && !key.contains("#topic")) {
            if (keyedInDefaultGroup != null) {
                throw new IllegalArgumentException("It would share its business keys with " + keyedInDefaultGroup
                        + ". Name their groups, or put #topic into the keys");
            }
            keyedInDefaultGroup = name;
        }
    }
}
