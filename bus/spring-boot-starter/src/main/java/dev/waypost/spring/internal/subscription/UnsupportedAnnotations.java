package dev.waypost.spring.internal.subscription;

import java.lang.reflect.Method;
import java.util.Map;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;

/** Refuses the annotations of other listeners and libraries that would do nothing on a handler, or do harm. */
final class UnsupportedAnnotations {
    private static final String RETRIES = "It would repeat work inside one transaction. Use attempts and firstWait";
    private static final String HEADERS = "For headers, take a Delivery";
    private static final String MESSAGING = "org.springframework.messaging.handler.annotation.";

    /** By name, since their libraries may be absent. */
    private static final Map<String, String> ADVICE_BY_TYPE = Map.ofEntries(
            Map.entry("org.springframework.retry.annotation.Retryable", RETRIES),
            Map.entry("org.springframework.resilience.annotation.Retryable", RETRIES),
            Map.entry("io.github.resilience4j.retry.annotation.Retry", RETRIES),
            Map.entry("org.springframework.kafka.annotation.RetryableTopic", "Use attempts and firstWait"),
            Map.entry("org.springframework.context.annotation.Conditional", "Put the condition on the bean"),
            Map.entry(MESSAGING + "SendTo", "Publish in the handler, or give the message a reply topic"),
            Map.entry(MESSAGING + "Header", HEADERS),
            Map.entry(MESSAGING + "Headers", HEADERS),
            Map.entry(MESSAGING + "DestinationVariable", "For the topic, take a Delivery"),
            Map.entry("org.springframework.web.bind.annotation.RequestHeader", HEADERS),
            Map.entry("javax.validation.Valid", "Use jakarta.validation.Valid"),
            Map.entry("javax.transaction.Transactional", "Use Spring's or Jakarta's"));

    private UnsupportedAnnotations() {}

    static void refuse(Method method) {
        MergedAnnotations.from(method, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .forEach(UnsupportedAnnotations::refuse);
        for (var parameter : method.getParameters()) {
            MergedAnnotations.from(parameter).forEach(UnsupportedAnnotations::refuse);
        }
    }

    private static void refuse(MergedAnnotation<?> annotation) {
        String type = annotation.getType().getName();
        boolean selects = type.equals(MESSAGING + "Payload") && annotation.hasNonDefaultValue("expression");
        String advice = selects ? "Take the whole payload" : ADVICE_BY_TYPE.get(type);
        if (advice != null) {
            throw new IllegalArgumentException(
                    "@" + annotation.getRoot().getType().getSimpleName() + " does not work on a handler. " + advice);
        }
    }
}
