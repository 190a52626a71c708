"""From a `TorchNetwork` to the ONNX graphs that `mrp_parser.parsing.onnx_network` runs."""
