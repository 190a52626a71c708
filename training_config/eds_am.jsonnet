// EDS by AM dependency parsing: words get fragments of the graph, and a tree says how they combine.
(import 'eds_stack_lstm.jsonnet') + (import 'parts.libsonnet').am + {
  encoder_rate:: 3e-4,
  data_loader+: { batch_sampler+: { max_pieces: 300 } },
}
