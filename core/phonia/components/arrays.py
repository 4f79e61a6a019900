"""Code that runs on numpy arrays and, while a model is exported, on torch tensors."""

from typing import Any

import numpy as np


def array_namespace(values: Any) -> Any:
    """The functions of the array API standard (data-apis.org) that suit an array or a tensor."""
    if isinstance(values, np.ndarray):
        return np
    from array_api_compat import torch

    return torch
