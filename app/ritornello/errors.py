"""The errors that are shown to people. Each message names the file and the cause."""


class RitornelloError(Exception):
    """Something went wrong that the user can understand, and usually mend."""


class RefusedEdit(RitornelloError):
    """The change would break a rule of the scheme or the grid."""


class AudioError(RitornelloError):
    """Sound can't be decoded or played."""


class FormatError(RitornelloError):
    """A file can't be read or written in its format."""


class ProjectError(RitornelloError):
    """A project can't be opened or changed."""


class ModelError(RitornelloError):
    """A trained model is missing or unusable."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work."""
