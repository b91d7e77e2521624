@NullMarked
package dev.waypost.engine.api;

import org.jspecify.annotations.NullMarked;
