"""Settings, root URLs and the processes that wire the apps together."""

__version__ = "0.1.0"
