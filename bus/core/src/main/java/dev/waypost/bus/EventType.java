package dev.waypost.bus;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives an event's class its topic and version. It holds for subclasses and implementations too.
 *
 * <pre>
 * &#64;EventType(topic = "orders.placed")
 * record OrderPlaced(String orderId, long cents) {}
 * </pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface EventType {
    String topic();

    /**
     * To be raised when a field is renamed or changes its meaning, but not when one comes or goes. The class reads
     * another version only through a {@link FromVersion} method.
     */
    int version() default 1;
}
