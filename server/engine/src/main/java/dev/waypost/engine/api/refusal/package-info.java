/**
 * How the broker rejects a client's request: a reply code and a reason. Bad input is answered with a refusal; only a
 * broken invariant stops the broker.
 */
@NullMarked
package dev.waypost.engine.api.refusal;

import org.jspecify.annotations.NullMarked;
