"""The embedded runner, plugins, traces and trials."""
