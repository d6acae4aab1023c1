"""Refuses plain pygame, which installs under the same name as pygame-ce and overwrites it."""

import pygame

if not getattr(pygame, "IS_CE", False):
    raise ImportError(
        "mini_ecs needs pygame-ce, but plain pygame is installed in its place. To mend it, run: "
        "python -m pip uninstall -y pygame pygame-ce, and then: python -m pip install pygame-ce"
    )
