/** A client's requests to declare, bind, purge and delete queues and exchanges. */
@NullMarked
package dev.waypost.engine.declare;

import org.jspecify.annotations.NullMarked;
