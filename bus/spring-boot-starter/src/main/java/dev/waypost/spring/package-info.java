/**
 * The bus in a Spring Boot application: inject {@link dev.waypost.bus.Bus} to publish, and mark handlers with
 * {@link dev.waypost.spring.Subscribe}. Of the packages below, only the name of the auto-configuration class is API.
 */
@NullMarked
package dev.waypost.spring;

import org.jspecify.annotations.NullMarked;
