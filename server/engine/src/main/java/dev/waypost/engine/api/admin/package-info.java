@NullMarked
package dev.waypost.engine.api.admin;

import org.jspecify.annotations.NullMarked;
