/**
 * JDBC for the bus's tables: connections, transactions and the schema's version.
 * All times in the tables are the database's, so the instances' clocks need not agree.
 */
@NullMarked
package dev.waypost.bus.internal.store.sql;

import org.jspecify.annotations.NullMarked;
