/**
 * Joins the bus to Spring's transactions, JDBC and JPA alike.
 * It listens to the transaction managers, because a synchronization cannot ask to be the very last before a commit.
 */
@NullMarked
package dev.waypost.spring.internal.transaction;

import org.jspecify.annotations.NullMarked;
