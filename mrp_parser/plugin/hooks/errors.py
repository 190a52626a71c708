"""A mistake in the user's files or settings gets one message, and no traceback."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from allennlp.common.checks import ConfigurationError
from torch.multiprocessing import ProcessRaisedException

from mrp_parser.errors import MrpParserError

_USER_ERRORS = MrpParserError, ConfigurationError, FileNotFoundError
# The same errors, as a traceback names them.
_USER_ERROR_LINE = re.compile(
    r"^(?:mrp_parser\.errors\.[A-Za-z]+|allennlp[.a-z]+ConfigurationError|FileNotFoundError): (.*)",
    re.MULTILINE | re.DOTALL,
)


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Surrounds the `allennlp` command. ALLENNLP_DEBUG keeps the traceback."""
    try:
        yield
    except Exception as error:
        message = _user_message(error)
        if message is None or os.environ.get("ALLENNLP_DEBUG"):
            raise
        sys.exit(f"allennlp: error: {message}")


def _user_message(error: Exception) -> str | None:
    if isinstance(error, ProcessRaisedException):
        # torch hands over a distributed worker's error only as the text of its traceback.
        last_traceback = str(error).rpartition("Traceback (most recent call last):")[2]
        found = _USER_ERROR_LINE.search(last_traceback)
        return found[1].strip() if found else None
    return str(error) if isinstance(error, _USER_ERRORS) else None


def evaluate_jsonnet(evaluate: Callable[..., str], *args: object, **kwargs: object) -> str:
    """Calls one of jsonnet's functions, whose message has the file, the line and the cause."""
    try:
        return evaluate(*args, **kwargs)
    except RuntimeError as error:
        raise ConfigurationError(str(error).strip()) from error


def to_send(error: Exception) -> MrpParserError | str:
    """What a data loader's worker sends of its error. Only ours are sure to survive pickling."""
    return error if isinstance(error, MrpParserError) else repr(error)


def to_raise(sent: MrpParserError | str, traceback: str) -> Exception:
    """What the data loader raises for the error that a worker sent."""
    # Reading a config imports this module, and has no need of the data loaders.
    from allennlp.data.data_loaders import WorkerError

    return sent if isinstance(sent, MrpParserError) else WorkerError(sent, [traceback])
