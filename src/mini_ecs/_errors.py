"""The errors that the core raises."""


class EcsError(Exception):
    """Base of every error that mini_ecs defines."""


class LifecycleError(EcsError):
    """A call came at a time when it is not allowed, such as `update` before `initialize`."""


class InvalidSystemError(EcsError, TypeError):
    """Something was added as a system that cannot run as one in that registry."""


class DeadEntityError(EcsError, LookupError):
    """The entity was despawned, or never existed in this world."""


class MissingComponentError(EcsError, LookupError):
    """The entity, or the world, does not hold the component that was asked for."""


class DuplicateComponentError(EcsError, ValueError):
    """The entity already holds that class of component, or another holds that unique one."""


class MissingDataError(EcsError, LookupError):
    """No static data is set under that key for that tag."""


class StaleChunkError(EcsError):
    """A chunk was used after it expired, or its table was restructured during its loop."""
