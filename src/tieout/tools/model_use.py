"""`ModelUse`, for workflows. It is defined a layer down, where `reports` can import it too."""

from tieout.runtime.model_use import ModelUse

__all__ = ["ModelUse"]
