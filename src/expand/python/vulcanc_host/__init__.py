"""Runs a project's Python for the compiler, with stand-ins for `vulcan` and `sqlmesh`."""
