package dev.waypost.spring.internal.subscription;

import dev.waypost.bus.Delivery;
import dev.waypost.bus.Responder;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.validation.annotation.Validated;

/** Calls a {@code @Subscribe} method, through the bean's proxy if it has one. */
final class HandlerMethod implements Responder<Object> {
    static final String NO_VALIDATOR = "It asks for validation, which needs spring-boot-starter-validation";

    private final Consumer<Object[]> validation;
    private final Object bean;
    private final Method method;
    private final List<Function<List<Delivery<Object>>, Object>> arguments = new ArrayList<>();
    private @Nullable ResolvableType payload;
    private @Nullable ResolvableType delivery;

    HandlerMethod(Object bean, Class<?> type, Method annotated, boolean batch, BeanFactory beans) {
        if (isAsynchronous(type, annotated)) {
            throw new IllegalArgumentException(
                    "It is asynchronous, so its work would be outside the transaction. Raise the concurrency instead");
        }
        UnsupportedAnnotations.refuse(annotated);
        this.validation = validation(bean, type, annotated, beans);
        this.bean = bean;
        this.method = invocable(bean, annotated);
        for (Type parameter : annotated.getGenericParameterTypes()) {
            addParameter(ResolvableType.forType(GenericTypeResolver.resolveType(parameter, type)), batch);
        }
        if (batch && (arguments.isEmpty() || hasResult())) {
            throw new IllegalArgumentException("With a batchSize it takes a List and returns nothing");
        }
        if (payload != null
                && delivery != null
                && !delivery.getGeneric()
                        .toClass()
                        .isAssignableFrom(ClassUtils.resolvePrimitiveIfNecessary(payload.toClass()))) {
            throw new IllegalArgumentException("Its payload is a " + payload + ", which does not fit " + delivery);
        }
    }

    private static Consumer<Object[]> validation(Object bean, Class<?> type, Method annotated, BeanFactory beans) {
        if (ClassUtils.isPresent("jakarta.validation.Validator", HandlerMethod.class.getClassLoader())) {
            return PayloadValidation.of(bean, type, annotated, beans);
        }
        if (Stream.of(annotated.getParameters())
                .anyMatch(it -> AnnotatedElementUtils.hasAnnotation(it, Validated.class))) {
            throw new IllegalArgumentException(NO_VALIDATOR);
        }
        return values -> {};
    }

    static Method invocable(Object bean, Method annotated) {
        if ((annotated.getModifiers() & (Modifier.FINAL | Modifier.STATIC)) != 0 && AopUtils.isCglibProxy(bean)) {
            throw new IllegalArgumentException("It is final or static, so the bean's proxy cannot pass the call on");
        }
        var method = AopUtils.selectInvocableMethod(annotated, bean.getClass());
        ReflectionUtils.makeAccessible(method);
        return method;
    }

    private static boolean isAsynchronous(Class<?> type, Method method) {
        var result = method.getReturnType();
        return Future.class.isAssignableFrom(result)
                || KotlinDetector.isSuspendingFunction(method)
                || CompletionStage.class.isAssignableFrom(result)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null
                || AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class);
    }

    private void addParameter(ResolvableType declared, boolean batch) {
        boolean isList = declared.toClass() == List.class;
        if (batch && !isList) {
            throw new IllegalArgumentException(
                    "With a batchSize it takes a List of payloads or of deliveries, not " + declared);
        }
        if (!batch && isList && declared.getGeneric().toClass() == Delivery.class) {
            throw new IllegalArgumentException("It takes a List of deliveries, but has no batchSize");
        }
        var type = batch ? elementOf(declared) : declared;
        if (type.toClass() == Delivery.class) {
            delivery = type;
            arguments.add(all -> batch ? all : all.get(0));
        } else if (payload == null) {
            payload = type;
            arguments.add(all -> batch
                    ? all.stream().map(Delivery::payload).toList()
                    : all.get(0).payload());
        } else {
            throw new IllegalArgumentException(
                    "It has two payloads, " + payload + " and " + type + ". For headers, take a Delivery");
        }
    }

    /** Kotlin declares a list of an open class as {@code List<? extends Order>}. */
    private static ResolvableType elementOf(ResolvableType list) {
        var element = list.getGeneric();
        if (element.resolve() == null) {
            throw new IllegalArgumentException("Its List does not say what it holds");
        }
        return element.getType() instanceof WildcardType wildcard
                ? ResolvableType.forType(wildcard.getUpperBounds()[0])
                : element;
    }

    boolean hasResult() {
        return method.getReturnType() != void.class;
    }

    /** Bytes if the method names no type, since they need no reading. */
    Type payloadType() {
        if (payload != null) {
            return payload.getType();
        }
        return delivery == null || delivery.getGeneric().resolve() == null
                ? byte[].class
                : delivery.getGeneric().getType();
    }

    boolean takesDelivery() {
        return delivery != null;
    }

    @Override
    public @Nullable Object respond(Delivery<Object> received) throws Exception {
        return call(List.of(received));
    }

    @Nullable
    Object call(List<Delivery<Object>> received) throws Exception {
        Object[] values =
                arguments.stream().map(argument -> argument.apply(received)).toArray();
        validation.accept(values);
        try {
            return method.invoke(bean, values);
        } catch (InvocationTargetException e) {
            if (e.getTargetException() instanceof Error error) {
                throw error;
            }
            throw e.getTargetException() instanceof Exception exception ? exception : e;
        }
    }
}
