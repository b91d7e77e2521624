/** What a node's connection layer and the leader's engine tell each other. */
@NullMarked
package dev.waypost.engine.api.link;

import org.jspecify.annotations.NullMarked;
