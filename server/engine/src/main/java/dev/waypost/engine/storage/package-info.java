@NullMarked
package dev.waypost.engine.storage;

import org.jspecify.annotations.NullMarked;
