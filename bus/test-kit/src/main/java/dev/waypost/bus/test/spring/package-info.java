/**
 * The test bus in Spring Boot's tests and test slices.
 * Start with {@link dev.waypost.bus.test.spring.AutoConfigureTestBus}.
 */
@NullMarked
package dev.waypost.bus.test.spring;

import org.jspecify.annotations.NullMarked;
