package io.tbon.bootstrap.internal.plan;

/**
 * Where a process runs.
 *
 * @param user whom to log in as, or empty
 * @param machine the same for processes that can start each other without ssh; 0 is the root's
 */
public record Site(String host, String user, int machine) {}
