/** Clients that ask too much of a broker, and what each costs a well-behaved client. */
@NullMarked
package dev.waypost.bench.careless;

import org.jspecify.annotations.NullMarked;
