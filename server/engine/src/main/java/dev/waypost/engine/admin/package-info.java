/**
 * What operators do that AMQP has no method for. {@link dev.waypost.engine.admin.Office} is the way in.
 * Nothing here checks who is asking: the caller has.
 */
@NullMarked
package dev.waypost.engine.admin;

import org.jspecify.annotations.NullMarked;
