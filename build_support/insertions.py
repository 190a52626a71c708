"""The longer pieces of code that edits.py puts into AllenNLP."""

# Members are checked by hand because tarfile has extraction filters only from Python 3.11.4.
EXTRACT_SAFELY = """\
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

SAVE_WHOLE = """\
def _save_whole(state, path):
    torch.save(state, path + ".partial")
    os.replace(path + ".partial", path)


"""

PLAIN_METRICS = """\
    metrics = {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for name, value in model.get_metrics(reset=reset).items()
    }
"""

FILE_HOOKS = '''\
    def load_file(self, path: str) -> Iterator[JsonDict]:
        """
        The inputs in a file, or in stdin if `path` is "-". By default, one for each line.
        """
        for record in formats.records(path, "text"):
            yield self.load_line(record.graph().input)

    def begin_output(self, path: str) -> str:
        """
        Called before predictions are written to `path`. Returns what precedes the first.
        """
        return ""

'''

READ_THROUGH_PREDICTOR = """\
    def _get_json_data(self) -> Iterator[JsonDict]:
        return self._predictor.load_file(self._input_file)

"""

WRITE_ATOMICALLY = """\
    def run(self) -> None:
        if self._output_file is None:
            return self._run()
        files.check_writable(self._output_file)
        with files.output(self._output_file) as self._output:
            self._output.write(self._predictor.begin_output(self._output_file).encode())
            self._run()

    def _run(self) -> None:
"""

NAME_DAMAGED_ARCHIVE = """\
        yield tempdir
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"not a model archive ({error})", str(resolved_archive_file)) from error
"""

# jsonnet's message has the file, the line and the cause.
NAME_BAD_JSONNET = """\
def _evaluated(evaluate, *args, **kwargs):
    try:
        return evaluate(*args, **kwargs)
    except RuntimeError as error:
        raise ConfigurationError(str(error).strip()) from error


"""

LOCAL_PATHS_FIRST = """\
    if not extract_archive and "://" not in str(url_or_filename):
        path = os.path.expanduser(url_or_filename)
        if not os.path.exists(path):
            raise FileNotFoundError(f"file {path} not found")
        return path

    import cached_path as _cached_path

"""
