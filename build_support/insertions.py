"""The longer pieces of code that edits.py puts into AllenNLP."""

# These import mrp_parser late, because it imports AllenNLP.
ARCHIVES = '''\
def archive_model(
    serialization_dir: Union[str, PathLike],
    weights: str = _DEFAULT_WEIGHTS,
    archive_path: Union[str, PathLike] = None,
    include_in_archive: Optional[List[str]] = None,
) -> str:
    """
    Archive a training folder with the given `weights`, by default as its `model.tar.gz`.
    """
    from mrp_parser.plugin import archival

    folder, target = Path(serialization_dir), Path(archive_path or serialization_dir)
    if target.is_dir():
        target /= "model.tar.gz"
    logger.info("archiving weights and vocabulary to %s", target)
    archival.save(folder, folder / weights, target, include_in_archive or ())
    return str(target)


def load_archive(
    archive_file: Union[str, PathLike],
    cuda_device: int = -1,
    overrides: Union[str, Dict[str, Any]] = "",
    weights_file: str = None,
) -> Archive:
    """
    Load an archive, given by path or URL, or a training folder.
    """
    from mrp_parser.plugin import archival

    return archival.load(archive_file, cuda_device, overrides, weights_file)


'''

START_RUN = """\
    from mrp_parser.plugin.runs import starting

    with starting(params, serialization_dir):
        training_util.create_serialization_dir(params, serialization_dir, recover, force)
        params.to_file(os.path.join(serialization_dir, CONFIG_NAME))

"""

JOIN_WORKERS = """\
        from mrp_parser.plugin.trainer import join_workers

        if gpu_id >= 0:
            torch.cuda.set_device(gpu_id)
        join_workers(
            backend="nccl" if gpu_id >= 0 else "gloo",
            url=f"tcp://{primary_addr}:{primary_port}",
            rank=global_rank,
            local=num_procs_per_node,
            total=world_size,
            folder=serialization_dir,
        )

"""

# A killed run may have left none, or half of one.
MAKE_VOCABULARY = """\
        if recover:
            shutil.rmtree(vocab_dir, ignore_errors=True)
        vocab = training_util.make_vocab_from_params(
            params.duplicate(), serialization_dir, print_statistics=dry_run
        )
"""

SUM_TEST_LOSS = """\
        shares = loss_count, batch_count, total_loss, total_weight
        loss_count, batch_count, total_loss, total_weight = map(nn_util.dist_reduce_sum, shares)
        if loss_count > 0:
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

    def load_instances(self, path: str) -> Iterator[Instance]:
        """
        The inputs in a file, as the dataset reader gives them.
        """
        return self._dataset_reader.read(path)

    def write_predictions(self, predictions: Iterator[JsonDict], path: Optional[str]) -> None:
        """
        Must use `predictions` up, even if there is no `path` to write them to.
        """
        if path is None:
            for _ in predictions:
                pass
            return
        files.check_writable(path)
        with files.output(path) as stream:
            for prediction in predictions:
                stream.write(self.dump_line(prediction).encode())

'''

READ_THROUGH_PREDICTOR = """\
    def _get_json_data(self) -> Iterator[JsonDict]:
        return self._predictor.load_file(self._input_file)

"""

WRITE_THROUGH_PREDICTOR = """\
    def run(self) -> None:
        self._predictor.write_predictions(self._predictions(), self._output_file)

    def _predictions(self) -> Iterator[JsonDict]:
        if self._dataset_reader is None:
            inputs, predict, show = self._get_json_data(), self._predict_json, json.dumps
        else:
            inputs, predict, show = self._get_instance_data(), self._predict_instances, str
        batches = lazy_groups_of(inputs, self._batch_size)
        pairs = (pair for batch in batches for pair in zip(batch, predict(batch)))
        for index, (model_input, prediction) in enumerate(pairs):
            if self._print_to_console:
                print(f"input {index}: ", show(model_input))
                print("prediction: ", self._predictor.dump_line(prediction))
            yield prediction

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
