"""The documented import path of the Presidio adapter, which is in `kerasner.integrations.presidio`."""

from kerasner.integrations.presidio import *  # noqa: F403
