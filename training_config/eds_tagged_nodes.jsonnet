// EDS by transitions between nodes that a word tagger gives. It learns from its own mistakes.
(import 'eds_stack_lstm.jsonnet') + {
  encoder_rate:: 3e-4,
  data_loader+: { batch_sampler+: { max_pieces: 300 } },
  vocabulary+: { system: 'tagged_nodes', macros:: null },
}
