/**
 * Direct reply-to: replies go straight to the requesting channel, through no queue. They are not stored, and are
 * lost if that channel has closed.
 */
@NullMarked
package dev.waypost.engine.reply;

import org.jspecify.annotations.NullMarked;
