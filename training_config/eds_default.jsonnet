// The model that comes with the package: the biaffine parser, for longer and on untidy text.
(import 'eds_stack_lstm.jsonnet') + (import 'parts.libsonnet').biaffine + {
  dataset_reader+: { tokenizer: 'everyday' },
  data_loader+: {
    type: 'mrp_varied',
    batch_sampler+: { max_pieces: 600 },
    lower_case: 0.12,
    upper_case: 0.02,
    no_final_stop: 0.15,
    no_apostrophes: 0.15,
    dropped_g: 0.02,
    other_numbers: 0.1,
    signed_numbers: 0.04,
    other_currencies: 0.12,
    dates: 0.15,
    addresses: 0.04,
  },
  model+: { dropout: 0.1, beam: 2 },
  trainer+: { num_epochs: 6 },
}
