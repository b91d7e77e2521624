/** The durable side of operators' bulk actions: each job, its fixed set of messages, and its progress. */
@NullMarked
package dev.waypost.engine.bulk;

import org.jspecify.annotations.NullMarked;
