/**
 * What operators do that AMQP has no method for, starting at {@link dev.waypost.engine.api.admin.AdminApi}. Nothing
 * here checks who is asking: the caller has done that.
 */
@NullMarked
package dev.waypost.engine.api.admin;

import org.jspecify.annotations.NullMarked;
