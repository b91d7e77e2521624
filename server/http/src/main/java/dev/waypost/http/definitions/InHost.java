package dev.waypost.http.definitions;

/** A name or a thing within a virtual host. */
record InHost<T>(String host, T thing) {}
