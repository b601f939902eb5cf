"""The exceptions. Their messages are those of the command."""


class Error(Exception):
    """Anything that pronomix refuses."""


class InputError(Error, ValueError):
    """A file's contents, an array or a setting is wrong."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class ModelError(FileError, InputError):
    """An n-gram model cannot be loaded. It is an `OSError` whatever the cause, as in `kenlm`."""
