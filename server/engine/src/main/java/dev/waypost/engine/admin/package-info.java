/**
 * Administration that AMQP has no method for. {@link dev.waypost.engine.admin.AdminApi} is the entry point. Nothing
 * here checks permissions: the caller must.
 */
@NullMarked
package dev.waypost.engine.admin;

import org.jspecify.annotations.NullMarked;
