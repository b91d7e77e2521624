/** Virtual hosts, exchanges and bindings, as durable state and the facts that change it. */
@NullMarked
package dev.waypost.engine.topology;

import org.jspecify.annotations.NullMarked;
