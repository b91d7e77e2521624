/**
 * Authentication by Basic credentials or the console's session, and the checks of tags and virtual host. The user is
 * looked up for every request, so a change to a user applies at once.
 */
@NullMarked
package dev.waypost.http.login;

import org.jspecify.annotations.NullMarked;
