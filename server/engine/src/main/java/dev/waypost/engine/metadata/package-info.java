@NullMarked
package dev.waypost.engine.metadata;

import org.jspecify.annotations.NullMarked;
