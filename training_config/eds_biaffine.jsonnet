// EDS without steps: each word is tagged with its nodes, which then point at their arguments.
(import 'eds_stack_lstm.jsonnet') + (import 'parts.libsonnet').biaffine + {
  encoder_rate:: 3e-4,
  data_loader+: { batch_sampler+: { max_pieces: 300 } },
  model+: { beam: 2 },
}
