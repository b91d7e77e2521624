/**
 * Publishing and consuming inside the application's database transaction. Start at {@link dev.waypost.bus.Bus}.
 * Every package is API except those under {@code internal}.
 */
@NullMarked
package dev.waypost.bus;

import org.jspecify.annotations.NullMarked;
