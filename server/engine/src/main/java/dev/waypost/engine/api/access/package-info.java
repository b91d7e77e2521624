@NullMarked
package dev.waypost.engine.api.access;

import org.jspecify.annotations.NullMarked;
