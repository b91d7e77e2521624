/**
 * How the broker says no to a client: a reply code and a reason. Bad input is answered with a refusal; only a broken
 * invariant or a failed disk stops the broker.
 */
@NullMarked
package dev.waypost.engine.api.refusal;

import org.jspecify.annotations.NullMarked;
