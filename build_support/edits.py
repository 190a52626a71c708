"""Every difference between the bundled AllenNLP and release 2.10.1.

Paths are relative to the `allennlp` package. Keep docs/allennlp.md in step.
"""

from build_support import insertions
from build_support.patching import Cut, Drop, Edit, Remove, Replace

_TRAINER = "training/gradient_descent_trainer.py"
_SCHEDULERS = "training/learning_rate_schedulers/learning_rate_scheduler.py"
_TORCH_SCHEDULERS = "training/learning_rate_schedulers/pytorch_lr_schedulers.py"
_LOADER = "data/data_loaders/multiprocess_data_loader.py"
_CHECKPOINTER = "training/checkpointer.py"
_PREDICT = "commands/predict.py"
_ARCHIVAL = "models/archival.py"
_TRAIN = "commands/train.py"
_INITIALIZERS = "nn/initializers.py"
_EMBEDDING = "modules/token_embedders/embedding.py"


def _import_before(path: str, line: str, statement: str) -> Replace:
    """Puts an import in front of the only line that starts with `line`."""
    indent = line.removesuffix(line.lstrip())
    return Replace(path, f"\n{line}", f"\n{indent}{statement}\n\n{line}")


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
            Replace(
                "common/file_utils.py",
                "    return str(\n",
                insertions.LOCAL_PATHS_FIRST + "    return str(\n",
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
            Replace(_ARCHIVAL, "def verify_include", insertions.ARCHIVES + "def verify_include"),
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
            Cut(
                _TRAIN, "    training_util.create_ser", "    # Change Author", insertions.START_RUN
            ),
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
            Replace("common/params.py", 'allow_class_names and "." in value', "False"),
            Replace("common/params.py", "You should either use", "Use"),
            Cut("common/params.py", ", or use a fully qualified class name", '"\n'),
            Cut("common/params.py", '                """{"model": "my_module', "            )\n"),
        ),
    ),
    Edit(
        "distributed training must keep off the network, recover, and test in every process",
        (
            Cut(_TRAIN, "        if gpu_id >= 0:", '        if "ddp_acc', insertions.JOIN_WORKERS),
            Cut(_TRAIN, "        if recover:", '        params["vocab', insertions.MAKE_VOCABULARY),
            _import_before(_TRAIN, "logger = ", "import shutil"),
            Replace("training/util.py", "        if loss_count > 0:\n", insertions.SUM_TEST_LOSS),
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
            Replace("__main__.py", '    main(prog="allennlp")\n', insertions.REPORT_USER_ERRORS),
            Replace(
                "common/params.py",
                'ValueError(f"overrides dict',
                'ConfigurationError(f"overrides dict',
            ),
            Replace("common/params.py", "loads(evaluate_file(", "loads(_evaluated(evaluate_file, "),
            Replace(
                "common/params.py",
                'loads(evaluate_snippet(""',
                'loads(_evaluated(evaluate_snippet, "--overrides"',
            ),
            Replace(
                "common/params.py",
                "def parse_overrides(",
                insertions.NAME_BAD_JSONNET + "def parse_overrides(",
            ),
            _import_before(_LOADER, "logger = ", "from mrp_parser.errors import MrpParserError"),
            Replace(_LOADER, "(repr(e),", "(e if isinstance(e, MrpParserError) else repr(e),", 2),
            Replace(
                _LOADER,
                "raise WorkerError(",
                "raise e if isinstance(e, MrpParserError) else WorkerError(",
                count=2,
            ),
        ),
    ),
    Edit(
        "predict reads UTF-8 in any locale, and lets the predictor choose the files' formats",
        (
            Replace(
                "predictors/predictor.py",
                "    def dump_line(",
                insertions.FILE_HOOKS + "    def dump_line(",
            ),
            Drop(_PREDICT, ("_PredictManager._get_json_data",)),
            _import_before(
                "predictors/predictor.py",
                "class Predictor(",
                "from mrp_parser import formats\nfrom mrp_parser.formats import files",
            ),
            Replace(
                _PREDICT,
                "self._dataset_reader.read(self._input_file)",
                "self._predictor.load_instances(self._input_file)",
            ),
            _import_before(_PREDICT, "@Subcommand", "from mrp_parser.formats import files"),
            Replace(
                _PREDICT,
                "    def _get_instance_data(",
                insertions.READ_THROUGH_PREDICTOR + "    def _get_instance_data(",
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
                insertions.WRITE_THROUGH_PREDICTOR + "    def _predict_json(",
            ),
            Replace(
                _PREDICT,
                "    predictor = _get_predictor(args)\n",
                "    inputs = args.input_file, args.archive_file\n"
                '    files.refuse_overwriting(args.output_file or "-", *inputs)\n'
                "    predictor = _get_predictor(args)\n",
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
            Replace(
                _PREDICT,
                "        args.batch_size,\n",
                "        args.batch_size"
                " or (predictor.default_batch_size if os.path.isfile(args.input_file) else 1),\n",
            ),
            Replace(_PREDICT, "import sys\n", "import os\nimport sys\n"),
            Replace(
                "predictors/predictor.py",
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
                insertions.RESTORE_UNFREEZING + "    def step_batch(",
            ),
            Replace(
                "training/util.py",
                "    metrics = model.get_metrics(reset=reset)\n",
                insertions.PLAIN_METRICS,
            ),
        ),
    ),
    Edit(
        "a run that is killed while it saves a checkpoint must recover from the one before",
        (
            Replace(
                _CHECKPOINTER, "class Checkpointer(", insertions.SAVE_WHOLE + "class Checkpointer("
            ),
            Replace(_CHECKPOINTER, "torch.save(tcps.", "_save_whole(tcps.", count=2),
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

EDITS = _REMOVALS + _LATE_IMPORTS + _BEHAVIOUR
