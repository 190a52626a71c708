// EDS by a transducer, after Hitachi: a transformer decoder writes the graph in a plain notation.
(import 'eds_stack_lstm.jsonnet') + (import 'parts.libsonnet').text_to_graph + {
  encoder_rate:: 3e-4,
  data_loader+: { batch_sampler+: { max_pieces: 300 } },
}
