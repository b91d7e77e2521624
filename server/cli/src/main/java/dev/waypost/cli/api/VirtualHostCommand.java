package dev.waypost.cli.api;

import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** A command that works within a virtual host. */
public abstract class VirtualHostCommand extends RemoteCommand {
    @Option(
            names = "--vhost",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            order = 80,
            description = "The virtual host. Default: /")
    protected String vhost = "/";
}
