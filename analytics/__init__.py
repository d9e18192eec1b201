"""The science of Cutterhead: plain Python that knows nothing of the portal."""

__version__ = "0.2.0"
