/**
 * Turns the methods that are marked {@code @Subscribe} into the bus's subscriptions.
 * Whatever can be wrong with one stops the start, and names the method.
 */
@NullMarked
package dev.waypost.spring.internal.subscription;

import org.jspecify.annotations.NullMarked;
