package dev.waypost.bus;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static method of an {@link EventType} that makes the event from another version of it. The message is read
 * as the method's parameter, whose own such methods apply as well.
 *
 * <pre>
 * &#64;FromVersion(1)
 * static OrderPlaced from(OrderPlacedV1 old) { return new OrderPlaced(old.orderId(), old.euros() * 100); }
 * </pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface FromVersion {
    int value();
}
