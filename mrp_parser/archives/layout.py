"""The names of a model's files. docs/archives.md says what each holds."""

MANIFEST, CONFIG = "mrp_parser.json", "config.json"
VOCABULARY, ENCODERS = "vocabulary", "encoders"
WEIGHTS, CHECKPOINT = "weights.safetensors", "best.th"
DIFFERENCES = "differences.safetensors"  # a shipped model's weights
ONNX = "onnx"  # the folder of an exported model's networks
