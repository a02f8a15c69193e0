"""The errors that the library raises. Each message is one line: the place, the fault and the cure."""


class PivotsError(Exception):
    """Base class of every error raised on purpose."""


class InputError(PivotsError):
    """A file or an argument cannot be used as it is."""


class LeakError(InputError):
    """A tuning picture is in the index, so its reference may be among its pivots."""


class StoreError(PivotsError):
    """An index cannot be reached, read or written."""


class CacheError(StoreError, OSError):
    """The local cache cannot be written. Work that can do without it catches this as any OSError."""


class ModelError(PivotsError):
    """A neural model cannot be loaded or cannot do what is asked of it."""


def first_line(error: BaseException) -> str:
    """The gist of another library's error, for quoting in ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]
