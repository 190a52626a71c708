"""The longer pieces of code that edits.py puts into AllenNLP."""

# Members are checked by hand because tarfile has extraction filters only from Python 3.11.4.
EXTRACT_SAFELY = """\
            from mrp_parser.errors import InputError

            for member in archive.getmembers():
                name = Path(member.name)
                if name.anchor or ".." in name.parts or not (member.isfile() or member.isdir()):
                    cause = f"{member.name} is not a plain file or folder inside the archive"
                    raise InputError(cause, str(resolved_archive_file))
                archive.extract(member, tempdir, set_attrs=False)
"""

# torch hands over a distributed worker's error only as the text of its traceback.
REPORT_USER_ERRORS = """\
    import re
    from torch.multiprocessing import ProcessRaisedException
    from allennlp.common.checks import ConfigurationError
    from mrp_parser.errors import MrpParserError

    try:
        main(prog="allennlp")
    except (MrpParserError, ConfigurationError, FileNotFoundError, ProcessRaisedException) as error:
        message = str(error)
        if isinstance(error, ProcessRaisedException):
            names = r"mrp_parser[.]errors[.][A-Za-z]+|allennlp[.a-z]+ConfigurationError"
            last = message.rpartition("Traceback (most recent call last):")[2]
            found = re.search(f"^(?:{names}|FileNotFoundError): (.*)", last, re.M | re.S)
            message = found and found[1].strip()
        if message is None or os.environ.get("ALLENNLP_DEBUG"):
            raise
        sys.exit(f"allennlp: error: {message}")
"""

RESTORE_UNFREEZING = """\
    def load_state_dict(self, state_dict):
        super().load_state_dict(state_dict)
        if self.gradual_unfreezing:
            for depth, group in enumerate(reversed(self.optimizer.param_groups)):
                for parameter in group["params"]:
                    parameter.requires_grad = depth <= self.last_epoch + 1

"""

PLAIN_METRICS = """\
    metrics = {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for name, value in model.get_metrics(reset=reset).items()
    }
"""

LOAD_NUMBERED_LINE = '''\
    def load_numbered_line(self, line: str, number: int, path: str) -> JsonDict:
        """
        Like `load_line`, with the line's place. `number` starts at 1 and counts blank lines.
        `path` is as given to `allennlp predict`, or "<stdin>".
        """
        return self.load_line(line)

'''

# Lines are split as bytes and decoded one by one, so that a decoding error has a line number.
READ_NUMBERED_LINES = """\
    def _get_json_data(self) -> Iterator[JsonDict]:
        from contextlib import nullcontext
        from mrp_parser.errors import InputError

        path = "<stdin>" if self._input_file == "-" else self._input_file
        number = 0
        try:
            if self._input_file == "-":
                source = nullcontext(sys.stdin.buffer)
            else:
                source = open_compressed(path, "rb", encoding=None)
            with source as lines:
                for number, data in enumerate(lines, start=1):
                    line = data.decode("utf-8-sig" if number == 1 else "utf-8")
                    if line.strip():
                        yield self._predictor.load_numbered_line(line, number, path)
        except UnicodeDecodeError as error:
            raise InputError(f"not UTF-8 ({error.reason})", path, number) from error
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(getattr(error, "strerror", None) or str(error), path) from error

"""

LOCAL_PATHS_FIRST = """\
    if not extract_archive and "://" not in str(url_or_filename):
        path = os.path.expanduser(url_or_filename)
        if not os.path.exists(path):
            raise FileNotFoundError(f"file {path} not found")
        return path

    import cached_path as _cached_path

"""
