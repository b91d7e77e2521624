/**
 * What the gateway and webhooks share as consumers inside the broker: how they subscribe and report a failure,
 * and a thread to keep their state on.
 */
@NullMarked
package dev.waypost.http.consumer;

import org.jspecify.annotations.NullMarked;
