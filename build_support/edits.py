"""Every difference between the bundled AllenNLP and release 2.10.1.

Paths are relative to the `allennlp` package. Keep docs/allennlp.md in step.
Logic does not belong in these strings: an edit calls it, in `mrp_parser.plugin.hooks`.
"""

from build_support.patching import Cut, Drop, Edit, Remove, Replace

_TRAINER = "training/gradient_descent_trainer.py"
_SCHEDULERS = "training/learning_rate_schedulers/learning_rate_scheduler.py"
_TORCH_SCHEDULERS = "training/learning_rate_schedulers/pytorch_lr_schedulers.py"
_LOADER = "data/data_loaders/multiprocess_data_loader.py"
_CHECKPOINTER = "training/checkpointer.py"
_PREDICT = "commands/predict.py"
_PREDICTOR = "predictors/predictor.py"
_PARAMS = "common/params.py"
_ARCHIVAL = "models/archival.py"
_TRAIN = "commands/train.py"
_EVALUATE = "commands/evaluate.py"
_BUILD_VOCAB = "commands/build_vocab.py"
_COUNT_INSTANCES = "commands/count_instances.py"
_DOTS = "Dots lead to a nested key; an object replaces the whole part."
_INITIALIZERS = "nn/initializers.py"
_EMBEDDING = "modules/token_embedders/embedding.py"


def _import_before(path: str, line: str, statement: str) -> Replace:
    """Puts an import in front of the only line that starts with `line`."""
    indent = line.removesuffix(line.lstrip())
    return Replace(path, f"\n{line}", f"\n{indent}{statement}\n\n{line}")


def _hook(module: str, statement: str) -> str:
    """An indented `statement` that uses one of our hooks, after the late import that it needs."""
    indent = statement.removesuffix(statement.lstrip())
    return f"{indent}from mrp_parser.plugin.hooks import {module}\n\n{statement}"


def _hook_in_place_of(path: str, old: str, module: str, statement: str, count: int = 1) -> Replace:
    """Replaces the start of a line, with its indentation."""
    return Replace(path, f"\n{old}", f"\n{_hook(module, statement)}", count)


_ARCHIVE_FUNCTIONS = '''\
def archive_model(
    serialization_dir: Union[str, PathLike],
    weights: str = _DEFAULT_WEIGHTS,
    archive_path: Union[str, PathLike] = None,
    include_in_archive: Optional[List[str]] = None,
) -> str:
    """Archive a training folder with the given `weights`, by default as its `model.tar.gz`."""
    from mrp_parser.plugin.hooks import archives

    return archives.archive_model(serialization_dir, weights, archive_path, include_in_archive)


def load_archive(
    archive_file: Union[str, PathLike],
    cuda_device: int = -1,
    overrides: Union[str, Dict[str, Any]] = "",
    weights_file: str = None,
) -> Archive:
    """Load an archive, given by path or URL, or a training folder."""
    from mrp_parser.plugin import archival

    return archival.load(archive_file, cuda_device, overrides, weights_file)


'''

_PREDICTOR_METHODS = '''\
    def load_file(self, path: str) -> Iterator[JsonDict]:
        """The inputs in a file, or in stdin if `path` is "-". By default, one for each line."""
        from mrp_parser.plugin.hooks import predict

        return predict.load_lines(self, path)

    def load_instances(self, path: str) -> Iterator[Instance]:
        """The inputs in a file, as the dataset reader gives them."""
        return self._dataset_reader.read(path)

    def write_predictions(self, predictions: Iterator[JsonDict], path: Optional[str]) -> None:
        """Must use `predictions` up, even if there is no `path` to write them to."""
        from mrp_parser.plugin.hooks import predict

        predict.write_lines(self, predictions, path)

'''

_REMOVALS = (
    Edit(
        "the transformer wrappers are written for transformers 4.20 and fail on current releases",
        (
            Remove(("**/pretrained_transformer_*.py", "common/cached_transformers.py")),
            Remove(("modules/transformer", "modules/seq2vec_encoders/bert_pooler.py")),
            Drop("common/testing/__init__.py", ("assert_equal_parameters",)),
            Drop(
                "data/vocabulary.py",
                (
                    "import transformers",
                    "Vocabulary.from_pretrained_transformer",
                    "Vocabulary.from_pretrained_transformer_and_instances",
                    "Vocabulary.add_transformer_vocab",
                    "register from_pretrained_transformer",
                    "register from_pretrained_transformer_and_instances",
                ),
            ),
            Drop(
                "data/data_loaders/data_collator.py",
                ("import transformers.data.data_collator", "LanguageModelingDataCollator"),
            ),
            Drop(
                "training/optimizers.py",
                ("import transformers", "HuggingfaceAdamWOptimizer", "HuggingfaceAdafactor"),
            ),
        ),
    ),
    Edit(
        "hub pushing imports names that huggingface_hub no longer has",
        (Remove(("**/push_to_hf.py",)),),
    ),
    Edit(
        "vision needs torchvision",
        (Remove(("data/image_loader.py", "modules/vision", "modules/backbones/vilbert_*.py")),),
    ),
    Edit("sharded training needs FairScale", (Remove(("nn/*/fairscale_*.py",)),)),
    Edit(
        "spaCy is slow to import, and the parser has its own tokenizer",
        (
            Remove(("data/*/spacy_*.py", "data/tokenizers/sentence_splitter.py")),
            Remove(("data/dataset_readers/text_classification_json.py",)),
            Remove(("predictors/sentence_tagger.py", "predictors/text_classifier.py")),
            Drop("models/simple_tagger.py", ("SimpleTagger.default_predictor",)),
            Drop("models/basic_classifier.py", ("BasicClassifier.default_predictor",)),
            Drop("data/tokenizers/tokenizer.py", ("Tokenizer.default_implementation",)),
            Replace("__init__.py", "transformers, spacy, torch", "torch"),
            Replace("__init__.py", "packages Spacy, ", "packages "),
            Drop(
                "common/util.py",
                ("import spacy", "import spacy.cli.download", "import spacy.language"),
            ),
            Drop("common/util.py", ("LOADED_SPACY_MODELS", "get_spacy_model")),
            Replace("common/util.py", "(spacy.tokens.Token, Token)", "Token"),
            Drop("data/fields/text_field.py", ("import spacy.tokens",)),
            Replace("data/fields/text_field.py", "(Token, SpacyToken)", "Token"),
        ),
    ),
    Edit(
        "ELMo needs h5py, which is otherwise used only to read HDF5 embeddings",
        (
            Remove(("**/elmo*.py",)),
            Replace(_EMBEDDING, "    import h5py\n", ""),
            _import_before(_EMBEDDING, "    with h5py.", "import h5py"),
        ),
    ),
    Edit(
        "these parts need NLTK, scikit-learn, scipy.stats, CheckList, wandb, matplotlib or dill",
        (
            Remove(("fairness", "interpret", "tools", "sanity_checks", "**/*checklist*")),
            Remove(("common/testing/interpret_test.py", "commands/find_learning_rate.py")),
            Remove(("training/metrics/auc.py", "training/metrics/evalb_*.py")),
            Remove(("training/metrics/spearman_*.py", "training/callbacks/wandb.py")),
            Replace(
                "commands/test_install.py",
                'import_module_and_submodules("allennlp.interpret")\n    ',
                "",
            ),
            Drop("common/util.py", ("import dill", "import base58", "hash_object")),
            Drop("common/registrable.py", ("_get_suggestion",)),
            Replace(
                "common/registrable.py",
                "_get_suggestion(name, available)",
                "next(iter(difflib.get_close_matches(name, available, cutoff=0.75)), None)",
            ),
            Replace(
                "common/registrable.py", "import importlib\n", "import difflib\nimport importlib\n"
            ),
        ),
    ),
    Edit(
        "the tensor cache needs LMDB, and cache upkeep uses private parts of cached_path",
        (
            Remove(("commands/cached_path.py",)),
            Drop("common/file_utils.py", ("import lmdb", "_active_tensor_caches", "TensorCache")),
            Drop("common/file_utils.py", ("LocalCacheResource", "_CacheEntry", "_find_entries")),
            Drop("common/file_utils.py", ("remove_cache_entries", "inspect_cache")),
        ),
    ),
)

_LATE_IMPORTS = (
    Edit(
        "cached_path imports the S3 and Google Cloud clients, which local files do not need",
        (
            Drop(
                "common/file_utils.py",
                ("import cached_path.cache_file", "import cached_path.file_lock"),
            ),
            Drop("common/file_utils.py", ("import cached_path.meta", "filename_to_url")),
            Drop("common/file_utils.py", ("import cached_path", "import cached_path.common")),
            Replace("common/file_utils.py", "PathOrStr", "Union[str, PathLike]", count=2),
            _hook_in_place_of(
                "common/file_utils.py",
                "    return str(\n",
                "paths",
                "    if (path := paths.local_path(url_or_filename, extract_archive)) is not None:\n"
                "        return path\n\n"
                "    import cached_path as _cached_path\n\n"
                "    return str(\n",
            ),
            Drop("commands/build_vocab.py", ("import allennlp.common.file_utils",)),
            _import_before(
                "commands/build_vocab.py",
                "        # The CacheFile context",
                "from cached_path.cache_file import CacheFile",
            ),
            Replace(_EMBEDDING, ", is_url_or_existing_file\n", "\n"),
            _import_before(
                _EMBEDDING,
                "        if extension_pretrained_file and ",
                "from cached_path import is_url_or_existing_file",
            ),
            Replace(
                "data/vocabulary.py",
                "cached_path, FileLock\n",
                "cached_path\nfrom contextlib import nullcontext\nfrom filelock import FileLock\n",
            ),
            Replace(
                "data/vocabulary.py",
                ", read_only_ok=True):",
                ") if os.access(directory, os.W_OK) else nullcontext():",
            ),
        ),
    ),
    Edit(
        "collecting garbage among torch's million objects takes a quarter of a short command",
        (
            Replace(
                "__main__.py",
                "def run():\n",
                "def run():\n    gc.set_threshold(100_000)\n    atexit.register(gc.freeze)\n",
            ),
            Replace(
                "__main__.py", "import logging\n", "import atexit\nimport gc\nimport logging\n"
            ),
        ),
    ),
    Edit(
        "transformers and tensorboardX are slow to import, and few runs use these parts",
        (
            Drop(_SCHEDULERS, ("import transformers.optimization",)),
            Replace(
                _SCHEDULERS,
                "lr_scheduler = get_",
                "from transformers import optimization\n\n        lr_scheduler = optimization.get_",
                count=4,
            ),
            Drop("training/callbacks/tensorboard.py", ("import tensorboardX",)),
            _import_before(
                "training/callbacks/tensorboard.py",
                "        train_ser_dir = ",
                "from tensorboardX import SummaryWriter",
            ),
        ),
    ),
)

_BEHAVIOUR = (
    Edit(
        "mrp_parser loads without --include-package, and an error in loading it stops the command",
        (
            Replace(
                "common/plugins.py", "DEFAULT_PLUGINS = (", 'DEFAULT_PLUGINS = ("mrp_parser", '
            ),
            Replace(
                "common/plugins.py",
                "            if e.name != module_name:\n",
                '            if module_name == "mrp_parser":\n'
                "                raise\n"
                "            if e.name != module_name:\n",
            ),
        ),
    ),
    Edit(
        "an archive must hold all that its model needs, and nothing that loading would run",
        (
            Drop(_ARCHIVAL, ("archive_model", "load_archive", "extracted_archive")),
            Drop(_ARCHIVAL, ("_load_dataset_readers", "_load_model", "get_weights_path")),
            Drop(_ARCHIVAL, ("_parse_version", "_check_version_compatibility")),
            Replace(_ARCHIVAL, "def verify_include", _ARCHIVE_FUNCTIONS + "def verify_include"),
            Cut(
                _INITIALIZERS,
                "allennlp.models.archival",
                "  # import",
                "mrp_parser.plugin import archival",
            ),
            Replace(
                _INITIALIZERS,
                "extracted_archive(weights_file_path) as extraction_path",
                "archival.opened(weights_file_path) as contents",
            ),
            Replace(
                _INITIALIZERS,
                'torch.load(get_weights_path(extraction_path), map_location="cpu")',
                "contents.weights()",
            ),
            Replace(
                _TRAIN,
                "    training_util.create_serialization_dir(",
                "    from mrp_parser.plugin.runs import starting\n\n"
                "    with starting(params, serialization_dir, recover, force):\n"
                "        training_util.create_serialization_dir(",
            ),
            Replace(_TRAIN, "    params.to_file(", "        params.to_file("),
        ),
    ),
    Edit(
        "a class path in an archive's config could import and call anything",
        (
            Cut("common/registrable.py", '        elif "." in name:\n', "        else:\n"),
            Cut(
                "common/registrable.py",
                '                "Alternatively, you can',
                "            )\n",
            ),
            Replace(_PARAMS, 'allow_class_names and "." in value', "False"),
            Replace(_PARAMS, "You should either use", "Use"),
            Cut(_PARAMS, ", or use a fully qualified class name", '"\n'),
            Cut(_PARAMS, '                """{"model": "my_module', "            )\n"),
        ),
    ),
    Edit(
        "distributed training must keep off the network, recover, and test in every process",
        (
            Cut(
                _TRAIN,
                "        if gpu_id >= 0:",
                '        if "ddp_acc',
                _hook(
                    "workers",
                    "        workers.join(gpu_id, primary_addr, primary_port, global_rank,"
                    " num_procs_per_node, world_size, serialization_dir)\n\n",
                ),
            ),
            Cut(
                _TRAIN,
                "        if recover:",
                '        params["vocab',
                _hook(
                    "recovery",
                    "        vocab = recovery.make_vocabulary("
                    "params, serialization_dir, recover, dry_run)\n",
                ),
            ),
            _hook_in_place_of(
                "training/util.py",
                "        if loss_count > 0:\n",
                "workers",
                "        loss_count, batch_count, total_loss, total_weight = workers.summed("
                "loss_count, batch_count, total_loss, total_weight)\n"
                "        if loss_count > 0:\n",
            ),
            Replace(_TRAIN, "    if primary:\n        train_loop.finish", "    train_loop.finish"),
            Replace(
                _TRAIN,
                "        common_util.dump_metrics(\n",
                "        if not common_util.is_global_primary():\n"
                "            return\n"
                "        common_util.dump_metrics(\n",
            ),
        ),
    ),
    Edit(
        "a mistake in the user's files or settings deserves a message, not a traceback",
        (
            _hook_in_place_of(
                "__main__.py",
                "    main(",
                "errors",
                "    with errors.exit_on_user_error():\n        main(",
            ),
            Replace(
                _PARAMS,
                'ValueError(f"overrides dict',
                'ConfigurationError(f"overrides dict',
            ),
            _hook_in_place_of(
                _PARAMS,
                "        file_dict = json.loads(evaluate_file(",
                "errors",
                "        file_dict = json.loads(errors.evaluate_jsonnet(evaluate_file, ",
            ),
            _hook_in_place_of(
                _PARAMS,
                '        return json.loads(evaluate_snippet(""',
                "errors",
                '        return json.loads(errors.evaluate_jsonnet(evaluate_snippet, "--overrides"',
            ),
            Replace(
                _LOADER,
                "        except Exception as e:\n",
                "        except Exception as e:\n"
                + _hook("errors", "            sent = errors.to_send(e)\n"),
                count=2,
            ),
            Replace(_LOADER, "(repr(e),", "(sent,", count=2),
            # The loader raises in two places, at different depths.
            *(
                _hook_in_place_of(
                    _LOADER,
                    f"{indent}raise WorkerError(",
                    "errors",
                    f"{indent}raise errors.to_raise(",
                )
                for indent in (" " * 20, " " * 28)
            ),
        ),
    ),
    Edit(
        "predict reads UTF-8 in any locale, and lets the predictor choose the files' formats",
        (
            Replace(_PREDICTOR, "    def dump_line(", _PREDICTOR_METHODS + "    def dump_line("),
            Drop(_PREDICT, ("_PredictManager._get_json_data",)),
            Replace(
                _PREDICT,
                "self._dataset_reader.read(self._input_file)",
                "self._predictor.load_instances(self._input_file)",
            ),
        ),
    ),
    Edit(
        "predict must not destroy its input, nor an earlier output when it fails",
        (
            Replace(
                _PREDICT, 'None if output_file is None else open(output_file, "w")', "output_file"
            ),
            Drop(
                _PREDICT,
                ("_PredictManager.run", "_PredictManager._maybe_print_to_console_and_file"),
            ),
            Replace(_PREDICT, "yield self._predictor.dump_line(output)", "yield output", count=2),
            Replace(_PREDICT, "Iterator[str]", "Iterator[JsonDict]", count=2),
            Replace(
                _PREDICT,
                "    def _predict_json(",
                "    def run(self) -> None:\n"
                + _hook("predict", "        predict.run(self)\n\n")
                + "    def _predict_json(",
            ),
            _hook_in_place_of(
                _PREDICT,
                "    predictor = _get_predictor(args)\n",
                "predict",
                "    predict.refuse_overwriting(args)\n    predictor = _get_predictor(args)\n",
            ),
        ),
    ),
    Edit(
        "a constructor's `X | None` must be built from a config as `Optional[X]` is",
        (
            Replace(
                "common/from_params.py",
                "== Union:\n        return",
                "== Union or isinstance(annotation, UnionType):\n        return",
            ),
            _import_before("common/from_params.py", "logger = ", "from types import UnionType"),
        ),
    ),
    Edit(
        "the folder of a vocabulary also holds the inventory, whose files are no namespaces",
        (
            Drop("data/vocabulary.py", ("register from_files", "register extend")),
            Replace(
                "data/vocabulary.py",
                'namespace_filename.startswith("."):',
                'namespace_filename.startswith(".") or namespace_filename.endswith(".json"):',
            ),
        ),
    ),
    Edit(
        "the token sampler gives an empty batch when even the shortest instance is over its limit",
        (
            Replace(
                "data/samplers/max_tokens_batch_sampler.py",
                "if group_size > ",
                "if group and group_size > ",
            ),
        ),
    ),
    Edit(
        "predict is many times faster in batches, but a pipe may wait for each answer",
        (
            Replace(
                _PREDICT,
                'default=1, help="The batch size to use for processing"',
                'help="Lines to process at once (default: the predictor\'s choice; 1 for stdin)"',
            ),
            Replace(_PREDICT, "args.batch_size,", "predict.batch_size(args, predictor),"),
            Replace(
                _PREDICTOR,
                "    def __init__(",
                "    default_batch_size = 1\n\n    def __init__(",
            ),
        ),
    ),
    Edit(
        "--recover must thaw what was thawed, and torch refuses checkpoints with NumPy scalars",
        (
            Replace(
                "training/learning_rate_schedulers/slanted_triangular.py",
                "    def step_batch(",
                "    def load_state_dict(self, state_dict):\n"
                "        super().load_state_dict(state_dict)\n"
                + _hook("recovery", "        recovery.thaw_as_before(self)\n\n")
                + "    def step_batch(",
            ),
            _hook_in_place_of(
                "training/util.py",
                "    metrics = model.get_metrics(reset=reset)\n",
                "recovery",
                "    metrics = recovery.plain_numbers(model.get_metrics(reset=reset))\n",
            ),
        ),
    ),
    Edit(
        "a run that is killed while it saves a checkpoint must recover from the one before",
        (
            _hook_in_place_of(
                _CHECKPOINTER,
                "            torch.save(tcps.",
                "recovery",
                "            recovery.save_atomically(tcps.",
                count=2,
            ),
            Replace(
                _CHECKPOINTER,
                "if not os.path.isfile(model_state_path):",
                "point = epochs_completed, batches_in_epoch_completed\n"
                "        if point not in self._find_all_checkpoints():",
            ),
            Replace(
                _CHECKPOINTER,
                "            else:\n                checkpoints.add(",
                "            elif os.path.isfile(self._training_state_path(*point_in_time)):\n"
                "                checkpoints.add(",
            ),
        ),
    ),
    Edit(
        "torch's fused Adam and AdamW are much faster on a CPU",
        (
            Replace(
                "training/optimizers.py",
                "amsgrad: bool = False,\n",
                "amsgrad: bool = False,\n        fused: Optional[bool] = None,\n",
                count=2,
            ),
            Replace(
                "training/optimizers.py",
                "amsgrad=amsgrad,\n",
                "amsgrad=amsgrad,\n            fused=fused,\n",
                count=2,
            ),
        ),
    ),
    Edit(
        "torch has deprecated torch.cuda.amp and dropped the schedulers' `verbose`",
        (
            Replace(_TRAINER, "amp.autocast(", 'torch.autocast("cuda", enabled=', count=2),
            Replace(_TORCH_SCHEDULERS, "            verbose=verbose,\n", ""),
        ),
    ),
)

_COMMANDS = (
    Edit(
        "a config names its encoder once, and every command obeys --overrides",
        (
            Cut(
                _PARAMS,
                "        if overrides_dict:\n",
                "        return cls(param_dict)",
                _hook(
                    "configs",
                    "        param_dict = configs.overridden(file_dict, overrides_dict)\n",
                ),
            ),
            Replace(
                _PARAMS,
                'ValueError(\n                f"overrides for',
                'ConfigurationError(\n                f"overrides for',
            ),
            *(
                Replace(path, "(args.param_path)", "(args.param_path, args.overrides)")
                for path in (_BUILD_VOCAB, _COUNT_INSTANCES)
            ),
            *(
                Cut(path, "Nested parameters can be specified either", '"\n            ),', _DOTS)
                for path in (
                    _TRAIN,
                    _EVALUATE,
                    _PREDICT,
                    _BUILD_VOCAB,
                    _COUNT_INSTANCES,
                )
            ),
        ),
    ),
    Edit(
        "--include-package means the same as for mrp-parser, and names a package that is missing",
        (
            Replace(
                "commands/__init__.py",
                "            import_module_and_submodules(package_name)",
                "            from mrp_parser.parsing import packages\n\n"
                "            packages.include(package_name)",
            ),
        ),
    ),
    Edit(
        "evaluate must print its figures, and check its outputs before it writes to any",
        (
            Cut(
                _EVALUATE,
                "    # TODO(gabeorlanski): Is it safe",
                "    # output file\n",
                _hook(
                    "evaluate",
                    "    output_file_list, predictions_output_file_list = evaluate.output_files("
                    "evaluation_data_path_list, metrics_output_file, predictions_output_file,"
                    " auto_names, [archive_file, weights_file], cmd_overrides)\n\n",
                ),
            ),
            Replace(_EVALUATE, "metrics_output_file is not None:", "output_file_list:"),
            Replace(
                _EVALUATE, "predictions_output_file is not None:", "predictions_output_file_list:"
            ),
            Cut(
                _EVALUATE,
                "        if isinstance(evaluation_data_path, str):",
                "        if output_file_list:",
                "        eval_file_name = evaluate.name(evaluation_data_path_list, index)\n\n",
            ),
            _hook_in_place_of(
                _EVALUATE,
                "    return evaluate_from_archive(",
                "evaluate",
                "    metrics = evaluate_from_archive(",
            ),
            Replace(
                _EVALUATE,
                "args.auto_names,\n    )\n",
                "args.auto_names,\n    )\n    return evaluate.shown(metrics)\n",
            ),
        ),
    ),
    Edit(
        "the --force of train and of build-vocab must not destroy an input",
        (
            Replace(
                _TRAIN,
                "    params = Params.from_file(parameter_filename, overrides)\n",
                "    from mrp_parser.plugin.runs import check_config_file\n\n"
                "    check_config_file(parameter_filename, serialization_dir, force)\n"
                "    params = Params.from_file(parameter_filename, overrides)\n",
            ),
            _hook_in_place_of(
                _BUILD_VOCAB,
                "    with tempfile.",
                "outputs",
                "    outputs.check([args.output_path], [args.param_path], params.params)\n\n"
                "    with tempfile.",
            ),
            Replace(_BUILD_VOCAB, "raise ValueError(", "raise ConfigurationError("),
            Replace(_BUILD_VOCAB, "raise RuntimeError(", "raise ConfigurationError("),
            _import_before(
                _BUILD_VOCAB, "logger = ", "from allennlp.common.checks import ConfigurationError"
            ),
        ),
    ),
    Edit(
        "print-results fails without --keys, and diff knows only stock AllenNLP's archives",
        (
            Drop("commands/print_results.py", ("print_results_from_args",)),
            Replace(
                "commands/print_results.py",
                "        subparser.set_defaults(func=print_results_from_args)\n",
                _hook(
                    "results",
                    "        subparser.set_defaults(func=lambda args:"
                    " results.print_table(args.path, args.metrics_filename, args.keys))\n",
                ),
            ),
            Replace("commands/print_results.py", "file to inspect.", "file to inspect, or a glob."),
            Drop("commands/diff.py", ("_get_checkpoint_path",)),
            Cut(
                "commands/diff.py",
                "    checkpoint_1_path = ",
                "    for step in checkpoint_diff(",
                _hook(
                    "archives",
                    "    checkpoint_1 = archives.comparable_weights("
                    "args.checkpoint1, args.strip_prefix_1)\n"
                    "    checkpoint_2 = archives.comparable_weights("
                    "args.checkpoint2, args.strip_prefix_2)\n",
                ),
            ),
        ),
    ),
)

EDITS = _REMOVALS + _LATE_IMPORTS + _BEHAVIOUR + _COMMANDS
